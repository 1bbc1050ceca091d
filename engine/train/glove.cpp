#include "engine/train/glove.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>

#include "engine/error.h"
#include "engine/job/overwrite.h"
#include "engine/require.h"
#include "engine/train/glove_epochs.h"
#include "engine/train/glove_files.h"
#include "engine/train/model_memory.h"
#include "engine/train/pair_device.h"

namespace gpuidx {
namespace {

// An estimate, not yet measured on a GPU: a smaller model trains before CUDA has started.
constexpr std::uint64_t kWordsThatRepayGpu = 10'000;

constexpr std::uint64_t kVocabularyBytesPerWord = 48;  // besides its spelling
constexpr std::uint64_t kSpareBytes = std::uint64_t{6} << 20;
constexpr std::uint64_t kCpuBlockBytes = GloveEpochs::kCpuBlock * sizeof(GloveExample);
constexpr std::uint64_t kGpuBlockBytes = 2 * GloveEpochs::kGpuBlock * sizeof(GloveExample);

MakeGloveTrainer trainer_on(const Gpu& gpu, std::uint64_t spare_bytes = 0) {
  return [=](const GloveArrays& arrays, float rate, std::uint32_t concurrency) {
    return make_cuda_glove_trainer(arrays, rate, concurrency, gpu, spare_bytes);
  };
}

// Takes the words, then the records.
class GloveJob {
 public:
  GloveJob(const GloveOptions& options, const GloveObserver& observer)
      : options_(options),
        training_(options.training),
        observer_(observer),
        run_(options.training, observer.training),
        folder_(temporary_folder(options.corpus.temp_dir, training_.output)),
        memory_(training_.resources.working_memory()) {}

  const Vocabulary& vocabulary() const { return vocabulary_; }

  // Words that cannot fit are only counted, so that the refusal can say what would.
  bool add_word(std::string_view word, std::uint64_t count) {
    if (words_ == options_.corpus.filter.max_size) return true;
    ++words_;
    spelling_bytes_ += word.size();
    if (spelling_bytes_ > Vocabulary::kMostBytes) {
      throw TrainingError(
          fmt::format("the vocabulary is too large; use --max-size {}", words_ - 1));
    }
    return host_bytes(words_, training_.dimension) > memory_ || vocabulary_.add(word, count);
  }

  TrainingSummary train(const std::string& input, const RecordSource& source) {
    const GpuSet device = choose_device();
    const std::uint64_t memory = memory_ - device.host_bytes - device.gpus.size() * kGpuBlockBytes;
    require_model_fits(
        words_, training_.dimension,
        [this](auto words, auto dimension) { return host_bytes(words, dimension); }, memory);
    const std::uint64_t spare = memory - host_bytes(words_, training_.dimension);
    const unsigned threads = training_.resources.thread_count();

    const GloveRows rows(vocabulary_.size());
    const GloveExamples examples(source, rows, options_.weighting, training_.seed,
                                 {pair_device(device), threads, memory - vocabulary_.bytes(),
                                  folder_, observer_.preparing, run_.cluster()},
                                 spare / 2);
    if (examples.size_on_all_ranks() == 0)
      throw TrainingError(input + ": there are no pairs of words");
    malloc_trim(0);  // the model takes the room that counting and shuffling had

    const GloveModel model(rows, training_.dimension, training_.seed);
    const std::string identity = fmt::format("glove {} {} {} {}", words_, examples.fingerprint(),
                                             options_.weighting.x_max, options_.weighting.alpha);
    run_.begin({identity, model.state()}, examples.size_on_all_ranks());
    const unsigned workers =
        std::min<std::uint64_t>(threads, (kSpareBytes / 4 + spare / 2) / kCpuBlockBytes);
    std::vector<MakeGloveTrainer> on_gpus;
    const std::uint64_t taken = GloveModel::bytes(words_, training_.dimension) + kGpuBlockBytes;
    for (const Gpu& gpu : device.gpus) {
      on_gpus.push_back(trainer_on(gpu, std::max(device.batch_bytes(gpu), taken) - taken));
    }
    GloveEpochs{examples, rows, model, training_, on_gpus, workers}.train(run_);
    run_.finish(
        {vocabulary_.size(), training_.dimension, [&](WordId word, std::span<float> values) {
           model.get_vector(word, values);
           return vocabulary_[word];
         }});
    return {vocabulary_.size(), device.name()};
  }

 private:
  std::uint64_t host_bytes(std::uint64_t words, std::uint64_t dimension) const {
    // No first words spell longer than all do, or than the longest terms would.
    const std::uint64_t spellings = std::min(spelling_bytes_, words * kMaxTermBytes);
    return GloveModel::bytes(words, dimension) + words * kVocabularyBytesPerWord + spellings +
           kSpareBytes;
  }

  GpuSet choose_device() const {
    // One thread asks for the same bytes each time, which a GPU gives only very slowly.
    const bool repays = words_ >= kWordsThatRepayGpu && training_.resources.threads != 1;
    GpuSet device = choose_gpus(training_.resources, repays, [this](const Gpu& gpu) {
      const std::uint64_t room = gpu.free_bytes - std::min(gpu.free_bytes, 2 * kGpuBlockBytes);
      require_gpu_holds(words_, training_.dimension, GloveModel::bytes, room);
      check_pair_counter(gpu);
      check_glove_trainer(trainer_on(gpu));
    });
    if (!device.warning.empty()) observer_.training.note("gpuidx: " + device.warning);
    return device;
  }

  const GloveOptions& options_;
  const TrainingOptions& training_;
  const GloveObserver& observer_;
  TrainingRun run_;
  const std::filesystem::path folder_;
  const std::uint64_t memory_;
  Vocabulary vocabulary_;
  std::uint64_t words_ = 0;
  std::uint64_t spelling_bytes_ = 0;
};

void validate(const GloveOptions& options) {
  require_range("--dim", options.training.dimension, 1, kMaxDimension);
  require_range("--window", options.window.width, 1, CooccurrenceWindow::kWidest);
  require_range("--alpha", options.weighting.alpha, 0, 1);
  require_option(std::isfinite(options.weighting.x_max) && options.weighting.x_max > 0,
                 "--x-max must be a number above 0");
}

}  // namespace

TrainingSummary train_glove(const Snapshot& index, const GloveOptions& options,
                            const GloveObserver& observer) {
  validate(options);
  refuse_to_overwrite(options.training.output, index);
  GloveJob job(options, observer);
  for_each_ranked_term(
      index, options.corpus.filter, options.training.resources.working_memory() / 2,
      [&](std::string_view term, const TermCounts& counts) { job.add_word(term, counts.count); });
  return job.train(index.folder(), [&](const CountResources& resources, const RecordSink& out) {
    CooccurrenceMatrix(index, job.vocabulary(), options.corpus.boundary, options.window, resources)
        .write_records(out);
  });
}

TrainingSummary train_glove(const std::string& cooccurrences, const std::string& vocabulary,
                            const GloveOptions& options, const GloveObserver& observer) {
  Cluster& cluster = *options.training.resources.cluster;
  if (cluster.size() > 1 && is_stream(vocabulary)) {
    throw UsageError("--vocab must name a file, since every rank reads it");
  }
  validate(options);
  refuse_to_overwrite(options.training.output, cooccurrences);
  refuse_to_overwrite(options.training.output, vocabulary);
  GloveJob job(options, observer);
  std::uint64_t listed = 0;
  read_glove_vocabulary(vocabulary, [&](std::string_view word, std::uint64_t count) {
    ++listed;
    return job.add_word(word, count);
  });
  return job.train(cooccurrences, [&](const CountResources& /*resources*/, const RecordSink& out) {
    read_cooccurrences(cooccurrences, listed, job.vocabulary().size(), cluster.place(), out);
  });
}

}  // namespace gpuidx
