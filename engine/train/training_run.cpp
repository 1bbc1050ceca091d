#include "engine/train/training_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <utility>

#include "engine/cluster/exchange.h"
#include "engine/error.h"
#include "engine/job/overwrite.h"
#include "engine/require.h"
#include "engine/train/raw_bytes.h"
#include "engine/train/spool.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

// Each takes about a megabyte, and the model may have left little.
constexpr std::uint64_t kMemoryPerWritingThread = std::uint64_t{128} << 20;

void share_bytes(Cluster& cluster, std::span<std::byte> bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  for (std::size_t at = 0; cluster.size() > 1 && at < bytes.size(); at += kPieceBytes) {
    const auto piece = bytes.subspan(at, std::min(kPieceBytes, bytes.size() - at));
    std::memcpy(piece.data(), cluster.broadcast(as_chars(piece)).data(), piece.size());
  }
}

void validate(const TrainingOptions& options) {
  require_option(options.epochs > 0, "--epochs must be 1 or more");
  require_option(std::isnormal(options.learning_rate) && options.learning_rate > 0,
                 "--lr must be a number above 0");
  require_option(options.checkpoint_seconds >= 0, "--checkpoint-every must be 0 or more");
}

}  // namespace

TrainingStep sum_over_ranks(Cluster& cluster, const TrainingStep& step) {
  TrainingStep sum;
  for (const std::string& bytes : cluster.all_gather(as_chars(std::span(&step, 1)))) {
    const TrainingStep& part = as_array<TrainingStep>(bytes).front();
    sum = {sum.blocks + part.blocks, sum.examples + part.examples, sum.loss + part.loss,
           sum.loss_terms + part.loss_terms};
  }
  return sum;
}

TrainingRun::TrainingRun(const TrainingOptions& options, TrainingObserver observer)
    : options_(options), observer_(std::move(observer)) {
  validate(options);
  if (!cluster().is_first()) return;
  out_.emplace(options.output);
  std::string& checkpoint = options_.checkpoint;
  if (checkpoint.empty()) {
    if (!is_stream(options.output)) checkpoint = options.output + ".checkpoint";
    return;
  }
  if (is_stream(checkpoint) || is_same_output(checkpoint, options.output)) {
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
  load_state();
  last_saved_ = Clock::now();
  return position_;
}

void TrainingRun::load_state() {
  if (cluster().is_first()) {
    position_ = load_checkpoint(options_.checkpoint, state_).value_or(TrainingPosition{});
  }
  share_bytes(cluster(), std::as_writable_bytes(std::span(&position_, 1)));
  if (position_.blocks == 0) return;
  for (const std::span<std::byte> array : state_.arrays) share_bytes(cluster(), array);
  progress_.resumed_examples = position_.examples;
  observer_.note(fmt::format("Resuming from {}, {}% done", options_.checkpoint,
                             100 * position_.examples / progress_.total_examples));
}

void TrainingRun::finish_step(const TrainingStep& step, const std::function<void()>& fetch_state) {
  progress_.epoch = position_.examples / epoch_examples_ + 1;
  if (!std::isfinite(step.loss)) diverged();
  position_.blocks += step.blocks;
  position_.examples += step.examples;

  const std::chrono::duration<double> unsaved = Clock::now() - last_saved_;
  bool is_due = !options_.checkpoint.empty() && unsaved.count() >= options_.checkpoint_seconds;
  share(cluster(), is_due);
  if (is_due) {
    fetch_state();
    if (cluster().is_first()) save_checkpoint(options_.checkpoint, state_, position_);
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
  if (!cluster().is_first()) return cluster().wait_for_all();
  try {
    if (options_.receive) options_.receive(rows);
    if (options_.output != kNoOutput) {
      write_vectors(rows, layout_for(options_.output), *out_,
                    options_.resources.threads_within(kMemoryPerWritingThread));
    }
  } catch (const std::domain_error&) {
    diverged();
  }
  out_->commit();
  remove_checkpoint();
  cluster().wait_for_all();
}

void TrainingRun::finish_with(const std::function<void(Output&)>& write) {
  if (out_) write(*out_);
  remove_checkpoint();
}

void TrainingRun::remove_checkpoint() const {
  if (cluster().is_first() && !options_.checkpoint.empty()) fs::remove(options_.checkpoint);
}

}  // namespace gpuidx
