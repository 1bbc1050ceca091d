#include "engine/language/epochs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/language/network_trainer.h"
#include "engine/language/stream_feed.h"
#include "kernels/common/permutation.h"
#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

// Guessing evenly loses the log of the number of words. This is far worse than that.
double diverged_loss(const NetworkShape& shape) { return 2 * std::log(shape.words) + 2; }

// `done` and `done_after` are shares of the whole run.
void train_round(const RnnlmJob& job, StreamFeed& feed, NetworkTrainer& trainer,
                 RateSchedule& schedule, double done, double done_after) {
  const RnnlmOptions& options = job.options;
  trainer.forget();
  for (std::uint32_t window = 0; window < feed.windows(); ++window) {
    check_watch();
    const double share =
        schedule.next_share(std::lerp(done, done_after, 1.0 * window / feed.windows()));
    const std::uint64_t key = mix_bits(mix_bits(~options.training.seed) + schedule.updates);
    trainer.find_gradients(feed.window(window), options.dropout, key);
    trainer.update({schedule.updates, static_cast<float>(share * options.training.learning_rate),
                    options.clip, static_cast<float>(share * job.plan.decay)});
  }
}

// Gives the verdict for the user.
std::string validate_epoch(const RnnlmJob& job, RnnlmState& state, TrainingRun& run) {
  const auto is_finite = [](float weight) { return std::isfinite(weight); };
  if (!std::ranges::all_of(state.weights(), is_finite)) run.diverged();
  SentenceScorer scorer(job.plan.shape, state.weights(), job.gpu, job.threads);
  const double perplexity = job.valid.score(scorer).perplexity();
  if (!std::isfinite(perplexity)) run.diverged();

  std::string verdict = fmt::format("validation perplexity {:.2f}", perplexity);
  if (state.schedule.end_epoch(perplexity)) {
    std::ranges::copy(state.weights(), state.best_weights().begin());
    return verdict;
  }
  if (state.schedule.epochs == job.options.training.epochs) return verdict + ", no better";
  return verdict + (state.schedule.has_stalled() ? ", no better again: stopping"
                                                 : ", no better: halving the rate");
}

// The mean loss of the best weights on about 12,000 words from all over the training text.
double loss_on_own_text(const RnnlmJob& job, const RnnlmState& state) {
  StreamFeed feed(job.corpus, job.plan.shape.words - kFirstWord, {16, 16}, 0);
  feed.load(0);
  std::vector<WordId> text = feed.text();
  if (text.empty() || text.back() != kSentenceEnd) text.push_back(kSentenceEnd);
  std::vector<Sentence> sentences;
  for (auto first = text.begin(); first != text.end();) {
    const auto end = std::find(first, text.end(), kSentenceEnd) + 1;
    sentences.push_back({{std::exchange(first, end), end}});
  }
  SentenceScorer scorer(job.plan.shape, state.best_weights(), job.gpu, job.threads);
  scorer.add(sentences);
  scorer.finish();
  double loss = 0;
  for (const Sentence& sentence : sentences) loss += sentence.loss;
  return loss / text.size();
}

// A sound model too can do badly on a validation text that is unlike its own, so both must fail.
bool is_worse_than_guessing(const RnnlmJob& job, const RnnlmState& state) {
  constexpr double kClearly = 1.25;  // times the perplexity of even guesses
  const double limit = std::log(kClearly * job.plan.shape.words);
  const double for_spellings = job.valid.unknown_share() * std::log(TextScore::kUnknownSpellings);
  return std::log(state.schedule.best_perplexity) - for_spellings > limit &&
         loss_on_own_text(job, state) > limit;
}

}  // namespace

RnnlmState::RnnlmState(const NetworkShape& shape)
    : floats_(shape.floats()), trained_(NetworkTrainer::kStateParts * floats_), best_(floats_) {}

std::span<float> RnnlmState::of_trainer() const {
  return {trained_.data(), NetworkTrainer::kStateParts * floats_};
}

std::vector<std::span<std::byte>> RnnlmState::arrays() {
  return {std::as_writable_bytes(std::span(&schedule, 1)), std::as_writable_bytes(of_trainer()),
          std::as_writable_bytes(best_weights())};
}

void run_epochs(const RnnlmJob& job, RnnlmState& state, TrainingRun& run,
                const TrainingObserver& observer) {
  const TrainingPlan& plan = job.plan;
  const TrainingOptions& training = job.options.training;
  const auto algebra = job.gpu ? make_cuda_algebra(*job.gpu, Precision::kTensorCores)
                               : make_cpu_algebra(job.threads);
  const WordStrata strata(job.counts, plan.strata);
  NetworkTrainer trainer(*algebra, plan.shape, strata, state.of_trainer(), plan.window);
  StreamFeed feed(job.corpus, plan.shape.words - kFirstWord, plan.window, training.seed);

  const double rounds = static_cast<double>(feed.epoch_rounds()) * training.epochs;
  while (state.schedule.epochs < training.epochs && !state.schedule.has_stalled()) {
    const std::uint64_t round = run.position().blocks;
    const std::uint64_t entries = feed.load(round);
    train_round(job, feed, trainer, state.schedule, round / rounds, (round + 1) / rounds);
    const double loss = trainer.take_loss();
    if (!(loss <= diverged_loss(plan.shape) * feed.rows())) run.diverged();

    std::string verdict;
    if ((round + 1) % feed.epoch_rounds() == 0) {
      trainer.fetch_state();
      verdict = validate_epoch(job, state, run);
    }
    run.finish_step({1, entries, loss, feed.rows()}, [&] { trainer.fetch_state(); });
    if (!verdict.empty()) observer.note(verdict);
  }
  if (is_worse_than_guessing(job, state)) {
    run.abandon(fmt::format(
        "training diverged: even the best epoch is worse than guessing; use a --lr below {}",
        training.learning_rate));
  }
}

}  // namespace gpuidx
