#include "engine/train/word2vec.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "engine/train/model_memory.h"
#include "engine/train/word2vec_device.h"
#include "engine/train/word2vec_model.h"

namespace gpuidx {
namespace {

// The rate falls from block to block, so a small corpus gets small blocks.
constexpr std::uint64_t kFewestBlocks = 128;
constexpr std::uint64_t kSmallestBlock = 1024;
constexpr double kLowestRateShare = 1e-4;

// An untrained model's loss is ln 2. Vectors that are this sure and wrong are growing without end.
constexpr double kDivergedLoss = 5;

constexpr std::uint64_t kLeastCorpusMemory = std::uint64_t{8} << 20;
constexpr std::uint64_t kSmallestRowsBytes = 2 * Word2vecShape::kLineFloats * sizeof(float);

Word2vecShape shape_of(const Word2vecOptions& options, std::uint32_t words,
                       std::uint32_t dimension) {
  return {options.architecture, words, dimension, options.window, options.negatives};
}

// Reads no further than shows that no dimension would fit.
Vocabulary read_vocabulary(const Snapshot& index, TermFilter filter, std::uint64_t memory) {
  filter.max_size = std::min(filter.max_size, memory / kSmallestRowsBytes + 1);
  Vocabulary vocabulary(index, filter, memory);
  if (vocabulary.size() == 0) {
    throw TrainingError(
        "there are no pairs to train on: no word is left in the vocabulary; lower --min-count");
  }
  return vocabulary;
}

// Refuses a model that does not fit, and gives what it leaves for the corpus.
std::uint64_t corpus_memory(const Vocabulary& vocabulary, const Word2vecOptions& options,
                            std::uint64_t memory, unsigned threads) {
  const auto bytes = [&](std::uint64_t words, std::uint64_t dimension) {
    const Word2vecShape shape = shape_of(options, words, dimension);
    return Word2vecModel::bytes(shape) + words * WordSampling::kBytesPerWord + vocabulary.bytes() +
           threads * cpu_word2vec_thread_bytes(shape) + kLeastCorpusMemory;
  };
  require_model_fits(vocabulary.size(), options.training.dimension, bytes, memory);
  return memory - bytes(vocabulary.size(), options.training.dimension) + kLeastCorpusMemory;
}

// Each epoch takes the corpus's blocks in another order, at a rate that falls towards zero.
class Schedule {
 public:
  Schedule(const Corpus& corpus, const TrainingOptions& options)
      : corpus_(corpus),
        options_(options),
        block_size_(std::clamp<std::uint64_t>(corpus.size() / kFewestBlocks, kSmallestBlock,
                                              TextBlock::kMostEntries / 2)),
        epoch_blocks_(corpus.block_count(block_size_)) {}

  std::uint64_t blocks() const { return epoch_blocks_ * options_.epochs; }
  std::uint64_t left_in_epoch(std::uint64_t turn) const {
    return epoch_blocks_ - turn % epoch_blocks_;
  }

  TextBlock block(std::uint64_t turn, std::vector<WordId>& buffer) const {
    const std::uint64_t epoch_key = mix_bits(mix_bits(options_.seed) + turn / epoch_blocks_);
    const std::uint64_t number = Permutation(epoch_blocks_, epoch_key)[turn % epoch_blocks_];
    const double left = 1 - (static_cast<double>(turn) + 0.5) / static_cast<double>(blocks());
    return {corpus_.block(number, block_size_, buffer), mix_bits(epoch_key ^ number),
            static_cast<float>(options_.learning_rate * std::max(left, kLowestRateShare))};
  }

 private:
  const Corpus& corpus_;
  const TrainingOptions& options_;
  std::uint64_t block_size_;
  std::uint64_t epoch_blocks_;
};

void run_steps(const Schedule& schedule, Word2vecTrainer& trainer, TrainingRun& run) {
  for (std::uint64_t turn = 0; (turn = run.position().blocks) < schedule.blocks();) {
    const auto blocks =
        std::min<std::uint64_t>(trainer.step_blocks(), schedule.left_in_epoch(turn));
    std::atomic<std::uint64_t> words = 0;
    const Loss loss = trainer.train(blocks, [&](std::uint32_t i, std::vector<WordId>& buffer) {
      const TextBlock block = schedule.block(turn + i, buffer);
      words += block.entries.size() - std::ranges::count(block.entries, kBoundary);
      return block;
    });
    if (loss.sum > kDivergedLoss * static_cast<double>(loss.terms)) run.diverged();
    run.finish_step({blocks, words, loss.sum, loss.terms}, [&] { trainer.fetch(); });
  }
  trainer.fetch();
}

}  // namespace

TrainingSummary train_word2vec(const Snapshot& index, const Word2vecOptions& options,
                               const TrainingObserver& observer) {
  const TrainingOptions& training = options.training;
  const Resources& resources = training.resources;
  TrainingRun run(training, observer);
  const Vocabulary vocabulary =
      read_vocabulary(index, options.corpus.filter, resources.working_memory());
  const Word2vecShape shape = shape_of(options, vocabulary.size(), training.dimension);

  const GpuChoice device =
      choose_word2vec_gpu(resources, shape, vocabulary.total_count() * training.epochs);
  if (!device.warning.empty()) observer.note("gpuidx: " + device.warning);
  const unsigned threads = resources.threads_within(4 * cpu_word2vec_thread_bytes(shape));
  const std::uint64_t memory =
      resources.working_memory() - device.host_bytes - (device.gpu ? kCudaWord2vecHostBytes : 0);
  const Corpus corpus(index, vocabulary, options.corpus.boundary,
                      temporary_folder(options.corpus.temp_dir, training.output),
                      corpus_memory(vocabulary, options, memory, threads));
  if (!corpus.has_pairs()) {
    throw TrainingError(
        "there are no pairs to train on: no line has two words of the vocabulary; lower "
        "--min-count, or use --boundary document");
  }

  const WordSampling sampling(vocabulary.counts(), options.sample, training.epochs);
  const Word2vecModel model(shape, training.seed);
  run.begin({fmt::format("word2vec {} {} {} {} {} {}", static_cast<int>(options.architecture),
                         options.window, options.negatives, options.sample, vocabulary.size(),
                         corpus.fingerprint()),
             {std::as_writable_bytes(model.values())}},
            corpus.words());
  const Word2vecJob job = model.job(sampling);
  const auto trainer =
      device.gpu ? make_cuda_word2vec(job, *device.gpu) : make_cpu_word2vec(job, threads);
  run_steps(Schedule(corpus, training), *trainer, run);
  if (!model.is_trained()) {
    run.abandon("there are no pairs to train on: subsampling left none; use --sample 0");
  }

  run.finish({shape.words, shape.dimension, [&](WordId word, std::span<float> values) {
                std::ranges::copy(model.vector(word), values.begin());
                return vocabulary[word];
              }});
  return {shape.words, device.name()};
}

}  // namespace gpuidx
