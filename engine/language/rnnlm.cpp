#include "engine/language/rnnlm.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <optional>

#include "engine/error.h"
#include "engine/job/overwrite.h"
#include "engine/language/epochs.h"
#include "engine/language/first_weights.h"
#include "engine/language/language_model.h"
#include "engine/language/network_device.h"
#include "engine/query/runs.h"
#include "engine/vectors/vector_reader.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kLeastTextMemory = std::uint64_t{8} << 20;

Vocabulary read_terms(const Snapshot& index, TermFilter filter, std::uint64_t memory) {
  filter.with_stop_words = true;
  filter.max_size = std::min<std::uint64_t>(filter.max_size, NetworkShape::kMostWords);
  Vocabulary vocabulary(index, filter, memory);
  if (vocabulary.size() == 0) {
    throw TrainingError(
        "there is nothing to train on: no word is left in the vocabulary; lower --min-count");
  }
  return vocabulary;
}

PassOptions validation_pass(const RnnlmOptions& options) {
  PassOptions pass;
  pass.inputs = {options.valid};
  pass.read = options.valid_read;
  pass.fail_on_damage = options.fail_on_damage;
  pass.resources = options.training.resources;
  return pass;
}

std::uint32_t hidden_units(const RnnlmOptions& options, const std::optional<WordVectors>& vectors) {
  const std::uint32_t asked = options.training.dimension;
  const std::uint32_t needed = vectors ? vectors->dimension() : 1;
  const std::uint32_t hidden = asked != 0 ? asked : std::max(needed, RnnlmOptions::kUsualHidden);
  if (hidden < needed || hidden > NetworkShape::kMostHidden) {
    throw UsageError(fmt::format(
        "{}: vectors of dimension {} need at least that many --hidden units, which may be up to {}",
        options.init, needed, NetworkShape::kMostHidden));
  }
  return hidden;
}

std::vector<std::uint64_t> count_words(const Vocabulary& vocabulary, const Corpus& corpus) {
  std::vector<std::uint64_t> counts(kFirstWord);
  counts[kUnknownWord] = corpus.words() - vocabulary.total_count();
  counts[kSentenceEnd] = corpus.size() - corpus.words();
  counts.insert(counts.end(), vocabulary.counts().begin(), vocabulary.counts().end());
  return counts;
}

void start_from(const WordVectors& vectors, const RnnlmJob& job, const Vocabulary& vocabulary,
                const RnnlmState& state, const TrainingObserver& observer) {
  const std::string& path = job.options.init;
  const auto found = adopt_vectors(vectors, vocabulary, job.plan.shape, state.weights().data());
  if (found == 0) throw FileError(path + ": has a vector for no word of the vocabulary");
  observer.note(fmt::format("{} has vectors for {} of {} words", path, found, vocabulary.size()));
}

// The first weights stand for the vectors of --init.
std::string identity_of(const RnnlmJob& job, const RnnlmState& state) {
  const TrainingPlan& plan = job.plan;
  const std::span<const std::byte> weights = std::as_bytes(state.weights());
  return fmt::format("rnnlm {} {} {} {} {} {} {} {} {} {} {}", static_cast<int>(plan.shape.cell),
                     plan.shape.words, plan.shape.hidden, plan.strata, plan.window.streams,
                     plan.window.steps, job.options.dropout, job.options.clip,
                     job.corpus.fingerprint(), job.valid.fingerprint(),
                     XXH3_64bits(weights.data(), weights.size()));
}

}  // namespace

RnnlmSummary train_rnnlm(const Snapshot& index, const RnnlmOptions& options,
                         const TrainingObserver& observer) {
  validate(options);
  require_segments(index, "train on it");
  const TrainingOptions& training = options.training;
  const Resources& resources = training.resources;
  const AnalyzerSettings& analyzer = index.commit().settings.analyzer;
  refuse_to_overwrite(training.output, index);
  refuse_to_overwrite(training.output, options.valid);
  refuse_to_overwrite(training.output, options.init);
  TrainingRun run(training, observer);
  const Vocabulary vocabulary = read_terms(index, options.filter, resources.working_memory());
  HeldOutText valid(validation_pass(options), analyzer, vocabulary, vocabulary.bytes());
  std::optional<WordVectors> vectors;
  if (!options.init.empty()) vectors = read_vectors(options.init, resources);

  const std::uint64_t tokens = vocabulary.total_count();
  const auto plan_for = [&](std::uint64_t terms, std::uint64_t hidden) {
    return TrainingPlan(options, terms, hidden, tokens);
  };
  const TrainingPlan plan = plan_for(vocabulary.size(), hidden_units(options, vectors));
  const GpuChoice device = choose_training_gpu(
      resources, plan.shape, tokens * training.epochs,
      [&](auto terms, auto hidden) { return plan_for(terms, hidden).gpu_bytes(); });
  if (!device.warning.empty()) observer.note("gpuidx: " + device.warning);

  const unsigned threads = resources.threads_within(4 * SentenceScorer::bytes(plan.shape, false));
  const std::uint64_t held = vocabulary.bytes() + valid.bytes() + device.host_bytes +
                             (vectors ? vectors->bytes() : 0) + kLeastTextMemory;
  const auto bytes = [&](std::uint64_t terms, std::uint64_t hidden) {
    return held + plan_for(terms, hidden).host_bytes(device.gpu.has_value(), threads);
  };
  const std::uint64_t memory = resources.working_memory();
  require_model_fits(vocabulary.size(), plan.shape.hidden, bytes, memory, "--hidden");
  const Corpus corpus(index, vocabulary, Boundary::kLine,
                      temporary_folder(options.temp_dir, training.output),
                      memory - bytes(vocabulary.size(), plan.shape.hidden) + kLeastTextMemory,
                      vocabulary.size(), Cluster::alone(), threads);

  const std::vector<std::uint64_t> counts = count_words(vocabulary, corpus);
  const RnnlmJob job{options, plan, corpus, counts, valid, device.gpu, threads};
  RnnlmState state(plan.shape);
  draw_first_weights(plan.shape, counts, training.seed, state.weights().data());
  if (vectors) start_from(*vectors, job, vocabulary, state, observer);
  vectors.reset();
  run.begin({identity_of(job, state), state.arrays()}, corpus.size());
  run_epochs(job, state, run, observer);
  run.finish_with([&](Output& out) {
    write_language_model(analyzer, vocabulary, plan.shape, state.best_weights(), out);
  });

  const RateSchedule& schedule = state.schedule;
  return {{vocabulary.size(), device.name()},
          plan.shape.hidden,
          static_cast<std::uint32_t>(schedule.epochs),
          static_cast<std::uint32_t>(schedule.best_epoch),
          schedule.best_perplexity,
          valid.reading()};
}

}  // namespace gpuidx
