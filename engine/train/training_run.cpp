#include "engine/train/training_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "engine/error.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  return path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
}

}  // namespace

TrainingRun::TrainingRun(const TrainingOptions& options, TrainingObserver observer)
    : options_(options), observer_(std::move(observer)), out_(options.output) {
  std::string& checkpoint = options_.checkpoint;
  if (checkpoint.empty()) {
    if (!is_stream(options.output)) checkpoint = options.output + ".checkpoint";
    return;
  }
  const auto place = [](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  if (is_stream(checkpoint) || place(checkpoint) == place(options.output)) {
    throw UsageError("--checkpoint must name a file of its own");
  }
  const Output is_writable(checkpoint);
}

TrainingPosition TrainingRun::begin(TrainingState state, std::uint64_t epoch_examples) {
  state_ = std::move(state);
  state_.identity += fmt::format(" {} {} {} {} {}", options_.dimension, options_.epochs,
                                 options_.learning_rate, options_.seed, epoch_examples);
  epoch_examples_ = epoch_examples;
  progress_.total_examples = epoch_examples * options_.epochs;
  if (const auto saved = load_checkpoint(options_.checkpoint, state_)) {
    position_ = *saved;
    progress_.resumed_examples = saved->examples;
    observer_.note(fmt::format("Resuming from {}, {}% done", options_.checkpoint,
                               100 * saved->examples / progress_.total_examples));
  }
  last_saved_ = Clock::now();
  return position_;
}

void TrainingRun::finish_step(const TrainingStep& step, const std::function<void()>& fetch_state) {
  progress_.epoch = position_.examples / epoch_examples_ + 1;
  if (!std::isfinite(step.loss)) diverged();
  position_.blocks += step.blocks;
  position_.examples += step.examples;

  const std::chrono::duration<double> unsaved = Clock::now() - last_saved_;
  if (!options_.checkpoint.empty() && unsaved.count() >= options_.checkpoint_seconds) {
    fetch_state();
    save_checkpoint(options_.checkpoint, state_, position_);
    last_saved_ = Clock::now();
  }

  if (step.examples == 0) return;
  epoch_loss_ += step.loss;
  epoch_loss_terms_ += step.loss_terms;
  progress_.examples = position_.examples;
  progress_.loss = epoch_loss_ / std::max<double>(epoch_loss_terms_, 1);
  progress_.epoch_ended = position_.examples % epoch_examples_ == 0;
  observer_.progress(progress_);
  if (progress_.epoch_ended) epoch_loss_ = epoch_loss_terms_ = 0;
}

void TrainingRun::abandon(const std::string& cause) {
  remove_checkpoint();
  throw TrainingError(cause);
}

void TrainingRun::diverged() {
  abandon(fmt::format("training diverged in epoch {}; use a --lr below {}", progress_.epoch,
                      options_.learning_rate));
}

void TrainingRun::finish(const VectorRows& rows) {
  try {
    if (options_.receive) options_.receive(rows);
    if (options_.output != kNoOutput) write_vectors(rows, layout_for(options_.output), out_);
  } catch (const std::domain_error&) {
    diverged();
  }
  out_.commit();
  remove_checkpoint();
}

void TrainingRun::finish_with(const std::function<void(Output&)>& write) {
  write(out_);
  remove_checkpoint();
}

void TrainingRun::remove_checkpoint() const {
  if (!options_.checkpoint.empty()) fs::remove(options_.checkpoint);
}

}  // namespace gpuidx
