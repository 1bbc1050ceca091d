#pragma once

#include <cstdint>

#include "engine/language/recurrence.h"
#include "engine/language/rnnlm.h"

namespace gpuidx {

// Throws UsageError for an option out of range, but for those that a TrainingRun checks.
void validate(const RnnlmOptions& options);

// The sizes of a run, with the defaults that depend on the input settled.
class TrainingPlan {
 public:
  // `terms` is the size of the vocabulary, and `tokens` about that of the text.
  TrainingPlan(const RnnlmOptions& options, std::uint32_t terms, std::uint32_t hidden,
               std::uint64_t tokens);

  NetworkShape shape;
  std::uint32_t strata;
  WindowSize window;
  float decay;  // the share that a weight loses in an update at the full rate

  // What the run takes beside its text and its vocabulary.
  std::uint64_t host_bytes(bool on_gpu, unsigned threads) const;
  std::uint64_t gpu_bytes() const;
};

}  // namespace gpuidx
