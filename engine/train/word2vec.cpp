#include "engine/train/word2vec.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/job/overwrite.h"
#include "engine/require.h"
#include "engine/train/model_memory.h"
#include "engine/train/word2vec_device.h"
#include "engine/train/word2vec_model.h"
#include "engine/train/word2vec_steps.h"

namespace gpuidx {
namespace {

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
                            std::uint64_t memory, unsigned threads, unsigned models) {
  const auto bytes = [&](std::uint64_t words, std::uint64_t dimension) {
    const Word2vecShape shape = shape_of(options, words, dimension);
    return models * Word2vecModel::bytes(shape) + words * WordSampling::kBytesPerWord +
           vocabulary.bytes() + threads * cpu_word2vec_thread_bytes(shape) + kLeastCorpusMemory;
  };
  require_model_fits(vocabulary.size(), options.training.dimension, bytes, memory);
  return memory - bytes(vocabulary.size(), options.training.dimension) + kLeastCorpusMemory;
}

void validate(const Word2vecOptions& options) {
  require_range("--dim", options.training.dimension, 1, kMaxDimension);
  require_range("--window", options.window, 1, Word2vecOptions::kMostWindow);
  require_range("--negative", options.negatives, 1, Word2vecOptions::kMostNegatives);
  require_option(options.sample >= 0 && options.sample < 1,
                 "--sample must be 0 or more, and below 1");
}

}  // namespace

TrainingSummary train_word2vec(const Snapshot& index, const Word2vecOptions& options,
                               const TrainingObserver& observer) {
  const TrainingOptions& training = options.training;
  const Resources& resources = training.resources;
  validate(options);
  refuse_to_overwrite(training.output, index);
  TrainingRun run(training, observer);
  const Vocabulary vocabulary =
      read_vocabulary(index, options.corpus.filter, resources.working_memory());
  const Word2vecShape shape = shape_of(options, vocabulary.size(), training.dimension);

  const GpuSet device =
      choose_word2vec_gpus(resources, shape, vocabulary.total_count() * training.epochs);
  if (!device.warning.empty()) observer.note("gpuidx: " + device.warning);
  const unsigned threads = resources.threads_within(4 * cpu_word2vec_thread_bytes(shape));
  const std::uint64_t memory =
      resources.working_memory() - device.host_bytes - device.gpus.size() * kCudaWord2vecHostBytes;
  // Among several ranks, the CPU too trains on a copy of the model.
  const bool has_copy = device.gpus.empty() && run.cluster().size() > 1;
  const Corpus corpus(index, vocabulary, options.corpus.boundary,
                      temporary_folder(options.corpus.temp_dir, training.output),
                      corpus_memory(vocabulary, options, memory, threads, has_copy ? 2 : 1), {},
                      run.cluster(), threads);
  if (!corpus.has_pairs()) {
    throw TrainingError(
        "there are no pairs to train on: no line has two words of the vocabulary; lower "
        "--min-count, or use --boundary document");
  }

  const WordSampling sampling(vocabulary.counts(), options.sample, training.epochs);
  const Word2vecModel model(shape, training.seed, threads);
  run.begin({fmt::format("word2vec {} {} {} {} {} {}", static_cast<int>(options.architecture),
                         options.window, options.negatives, options.sample, vocabulary.size(),
                         corpus.fingerprint()),
             {std::as_writable_bytes(model.values())}},
            corpus.words());
  const Word2vecJob job = model.job(sampling);
  std::optional<Word2vecModel> copy;
  if (has_copy) copy.emplace(model);
  Word2vecTrainers trainers;
  for (const Gpu& gpu : device.gpus) {
    trainers.push_back(
        make_cuda_word2vec(job, gpu, std::max<unsigned>(threads / device.gpus.size(), 1)));
  }
  if (trainers.empty())
    trainers.push_back(make_cpu_word2vec(copy ? copy->job(sampling) : job, threads));
  train_word2vec_steps(Schedule(corpus, training), job, trainers, device.gpus.empty() ? threads : 1,
                       run);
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
