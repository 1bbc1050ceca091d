#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engine/language/held_out_text.h"
#include "engine/language/rate_schedule.h"
#include "engine/language/training_plan.h"
#include "engine/train/corpus.h"

namespace gpuidx {

// All that training changes, and so all that a checkpoint holds.
class RnnlmState {
 public:
  explicit RnnlmState(const NetworkShape& shape);

  std::span<float> weights() const { return of_trainer().first(floats_); }
  std::span<float> of_trainer() const;
  std::span<float> best_weights() const { return {best_.data(), floats_}; }
  std::vector<std::span<std::byte>> arrays();

  RateSchedule schedule;

 private:
  std::size_t floats_;
  HugeArray<float> trained_;
  HugeArray<float> best_;
};

struct RnnlmJob {
  const RnnlmOptions& options;
  const TrainingPlan& plan;
  const Corpus& corpus;
  std::span<const std::uint64_t> counts;  // of the model's words
  HeldOutText& valid;
  std::optional<Gpu> gpu;
  unsigned threads;
};

// Goes on from the run's position to the last epoch, or until the schedule has stalled. Throws
// TrainingError if training diverges.
void run_epochs(const RnnlmJob& job, RnnlmState& state, TrainingRun& run,
                const TrainingObserver& observer);

}  // namespace gpuidx
