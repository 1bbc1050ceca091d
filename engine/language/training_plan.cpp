#include "engine/language/training_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/language/network_trainer.h"
#include "engine/language/sentence_scorer.h"
#include "engine/language/stream_feed.h"
#include "engine/require.h"

namespace gpuidx {
namespace {

// A small text gets few streams, so that its epochs still have about this many updates.
constexpr std::uint64_t kEpochUpdates = 512;
constexpr std::uint64_t kMostDefaultStreams = 256;

// Weight decay is set by the epoch, and so all but vanishes for a large text, which needs none. A
// small window gets less, or its noisy gradients could not hold the weights up against it.
constexpr double kEpochDecay = 0.5;
constexpr double kRowsForFullDecay = 1024;

constexpr std::uint32_t kLargestFullSoftmax = 2000;
constexpr double kSamplesPerRootOfWords = 10;

// Counts, and tables for grouping words.
constexpr std::uint64_t kBookkeepingPerWord = 32;

std::uint32_t strata_for(const RnnlmOptions& options, std::uint32_t words) {
  if (options.samples != 0) return std::min(options.samples, words);
  if (options.softmax == Softmax::kFull) return words;
  if (options.softmax == Softmax::kAuto && words <= kLargestFullSoftmax) return words;
  return std::min<std::uint32_t>(words, kSamplesPerRootOfWords * std::sqrt(words));
}

std::uint32_t streams_for(const RnnlmOptions& options, std::uint64_t tokens) {
  if (options.streams != 0) return options.streams;
  return std::bit_floor(
      std::clamp<std::uint64_t>(tokens / options.steps / kEpochUpdates, 1, kMostDefaultStreams));
}

}  // namespace

void validate(const RnnlmOptions& options) {
  const TrainingOptions& training = options.training;
  require_option(!options.valid.empty(), "--valid must name some held-out text");
  require_option(training.dimension <= NetworkShape::kMostHidden,
                 fmt::format("--hidden must be from 1 to {}", NetworkShape::kMostHidden));
  require_option(!training.output.empty(), "-o must name the model's file");
  require_option(options.streams <= RnnlmOptions::kMostStreams,
                 fmt::format("--streams must be from 1 to {}", RnnlmOptions::kMostStreams));
  require_option(options.steps > 0 && options.steps <= RnnlmOptions::kMostSteps,
                 fmt::format("--bptt must be from 1 to {}", RnnlmOptions::kMostSteps));
  require_option(options.samples == 0 || options.samples >= RnnlmOptions::kFewestSamples,
                 fmt::format("--samples must be {} or more", RnnlmOptions::kFewestSamples));
  require_option(options.samples == 0 || options.softmax != Softmax::kFull,
                 "--samples does not go with --softmax full");
  require_option(options.dropout >= 0 && options.dropout < 1,
                 "--dropout must be 0 or more, and below 1");
  require_option(options.clip > 0, "--clip must be above 0");
}

TrainingPlan::TrainingPlan(const RnnlmOptions& options, std::uint32_t terms, std::uint32_t hidden,
                           std::uint64_t tokens)
    : shape{options.cell, kFirstWord + terms, hidden},
      strata(strata_for(options, shape.words)),
      window{streams_for(options, tokens), options.steps},
      decay(kEpochDecay * std::sqrt(std::min(1.0, window.rows() / kRowsForFullDecay)) /
            std::max(tokens / window.rows(), kEpochUpdates)) {}

// Beside the trainer's state there are the best weights, or on a GPU the scorer's.
std::uint64_t TrainingPlan::host_bytes(bool on_gpu, unsigned threads) const {
  const std::uint64_t bytes = (NetworkTrainer::kStateParts + 1) * shape.floats() * sizeof(float) +
                              kBookkeepingPerWord * shape.words + StreamFeed::bytes(window);
  if (on_gpu) return bytes;
  return bytes + NetworkTrainer::bytes(shape, strata, window) +
         threads * SentenceScorer::bytes(shape, false);
}

std::uint64_t TrainingPlan::gpu_bytes() const {
  return (NetworkTrainer::kStateParts + 1) * shape.floats() * sizeof(float) +
         NetworkTrainer::bytes(shape, strata, window) + SentenceScorer::bytes(shape, true);
}

}  // namespace gpuidx
