// What every trainer of word vectors does around its arithmetic: resuming, checkpoints, progress,
// noticing divergence, and writing the result.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "engine/job/resources.h"
#include "engine/output.h"
#include "engine/train/checkpoint.h"
#include "engine/train/vector_writer.h"

namespace gpuidx {

// No usable model can come of this input and these settings.
class TrainingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An output for a job whose result is only received.
inline constexpr const char* kNoOutput = "/dev/null";

struct TrainingOptions {
  std::string output;
  // Also gets the vectors, if set. Like write_vectors(), it may throw std::domain_error.
  std::function<void(const VectorRows&)> receive;
  std::uint32_t dimension = 100;
  std::uint32_t epochs = 5;
  float learning_rate = 0.05F;
  std::uint64_t seed = 1;
  std::string checkpoint;  // by default the output's name and ".checkpoint"; none for a pipe
  double checkpoint_seconds = 300;
  Resources resources;
};

// Some blocks of one epoch's input. Examples are what speed is counted in, such as words of text.
struct TrainingStep {
  std::uint64_t blocks = 0;
  std::uint64_t examples = 0;
  double loss = 0;  // a sum of `loss_terms` terms
  std::uint64_t loss_terms = 0;
};

struct TrainingProgress {
  std::uint32_t epoch = 1;
  std::uint64_t examples = 0;  // of all epochs so far
  std::uint64_t resumed_examples = 0;
  std::uint64_t total_examples = 0;
  double loss = 0;  // the mean over this epoch so far
  bool epoch_ended = false;
};

struct TrainingObserver {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const TrainingProgress&)> progress = [](const TrainingProgress&) {};
};

struct TrainingSummary {
  std::uint32_t words = 0;
  std::string device;
};

// Collective.
TrainingStep sum_over_ranks(Cluster& cluster, const TrainingStep& step);

// A trainer calls begin(), then finish_step() after each step, then finish(), all on one thread.
// They are collective, and only the first rank reads and writes files, so only its state counts.
class TrainingRun {
 public:
  // Checks the options but the dimension, and opens the output, so that both fail before any work.
  TrainingRun(const TrainingOptions& options, TrainingObserver observer);

  // Loads the state from a checkpoint if there is one, and returns how far that had come. The
  // options' part of the identity is added here. The arrays must outlive the run.
  TrainingPosition begin(TrainingState state, std::uint64_t epoch_examples);

  // The step is all the ranks'. If a checkpoint is due, `fetch_state` is called first to bring the
  // arrays up to date. Throws TrainingError if the loss is not finite.
  void finish_step(const TrainingStep& step, const std::function<void()>& fetch_state);

  // These throw TrainingError, and remove the checkpoint, which leads only to the same end.
  [[noreturn]] void abandon(const std::string& cause);
  [[noreturn]] void diverged();

  // Writes the vectors and removes the checkpoint.
  void finish(const VectorRows& rows);

  // Likewise for another kind of model, which `write` writes and commits.
  void finish_with(const std::function<void(Output&)>& write);

  TrainingPosition position() const { return position_; }
  Cluster& cluster() const { return *options_.resources.cluster; }

 private:
  using Clock = std::chrono::steady_clock;

  void load_state();
  void remove_checkpoint() const;

  TrainingOptions options_;
  TrainingObserver observer_;
  std::optional<Output> out_;
  TrainingState state_;
  TrainingPosition position_;
  TrainingProgress progress_;
  std::uint64_t epoch_examples_ = 0;
  double epoch_loss_ = 0;
  std::uint64_t epoch_loss_terms_ = 0;
  Clock::time_point last_saved_;
};

}  // namespace gpuidx
