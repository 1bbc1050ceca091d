#include "engine/classifier/gis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpuidx {
namespace {

// A block's scores, and the rows that its features touch, stay in the cache while it is counted.
constexpr std::size_t kBlockScores = 1024;
constexpr std::size_t kBlockOccurrences = 2048;
constexpr std::size_t kLeastWorkOfAThread = 50'000;

// What an event costs beside its features, in occurrences, for each label.
constexpr std::size_t kWorkOfAScore = 2;

// Momentum rises on Nesterov's schedule, but only to here, or the objective would oscillate.
constexpr double kMostMomentum = 0.9;

// The largest power of two that keeps a sum of `total` well within 63 bits.
double fixed_one_for(double total) { return total > 0 ? std::ldexp(1, 60 - std::ilogb(total)) : 1; }

}  // namespace

Gis::Gis(const EventSet& set, GisSettings settings, unsigned threads, std::uint64_t memory)
    : set_(set), settings_(settings), layout_(set, memory), team_(threads_within(threads, memory)) {
  const std::size_t size = layout_.size() + kWeightPadding;
  weights_.reserve(size);
  observed_.reserve(size);
  if (settings.has_momentum) last_stepped_.reserve(size);
  observe();
  choose_fixed_point();
  cut_into_blocks();
}

unsigned Gis::threads_within(unsigned threads, std::uint64_t memory) const {
  const std::uint64_t array = (layout_.size() + kWeightPadding) * sizeof(double);
  const std::uint64_t arrays = 2 + (settings_.has_momentum ? 1 : 0) + (set_.has_values ? 1 : 0);
  const std::uint64_t held = set_.bytes() + layout_.bytes() + arrays * array;
  if (held + array > memory) refuse_for_memory(set_.examples);
  const std::uint64_t work = set_.occurrences + set_.size * set_.labels.size() * kWorkOfAScore;
  return std::min<std::uint64_t>(
      {threads, (memory - held) / array, work / kLeastWorkOfAThread + 1});
}

void Gis::observe() {
  set_.for_each([&](const MaxentEvent& event, std::size_t first) {
    double sum = 0;
    for (std::size_t at = first; at < first + event.size; ++at) {
      const double value = set_.value_at(event, at);
      __builtin_prefetch(&observed_[layout_.start_of(set_.features[at + kFeaturesAhead / 2])], 1);
      observed_[layout_.place_of(set_.features[at], event.label)] += value * event.count;
      sum += value;
    }
    largest_sum_ = std::max(largest_sum_, sum);
  });
  if (largest_sum_ == 0) largest_sum_ = 1;
}

// A row's expectations add up to what was observed in it. Values may differ in size by any factor,
// so with them each row has a scale of its own.
void Gis::choose_fixed_point() {
  if (set_.has_values) {
    fixed_.ones = ones_.reserve(layout_.size() + kWeightPadding);
    std::fill_n(&ones_[layout_.size()], kWeightPadding, 1);
  }
  double largest_total = 0;
  for (std::uint32_t feature = 0; feature < set_.keys.size(); ++feature) {
    const std::size_t begin = layout_.start_of(feature);
    const std::size_t end = layout_.start_of(feature + 1);
    const double total = std::accumulate(&observed_[begin], &observed_[end], 0.0);
    largest_total = std::max(largest_total, total);
    if (set_.has_values) std::fill(&ones_[begin], &ones_[end], fixed_one_for(total));
  }
  fixed_.one = fixed_one_for(largest_total);
}

// Where a block ends depends on the events alone, since its fit is summed in floating point.
void Gis::cut_into_blocks() {
  const std::size_t labels = set_.labels.size();
  const std::size_t most_events = std::max<std::size_t>(kBlockScores / labels, 1);
  for (std::size_t begin = 0, first = 0; begin < set_.size;) {
    std::size_t end = begin;
    std::size_t last = first;
    while (end < std::min(set_.size, begin + most_events) && last < first + kBlockOccurrences) {
      last += set_.events[end++].size;
    }
    blocks_.push_back({{&set_.events[begin], end - begin},
                       &set_.features[first],
                       set_.has_values ? &set_.values[first] : nullptr});
    begin = end;
    first = last;
  }
  shares_.resize(threads());
  for (Share& share : shares_) {
    share.sums.reserve(layout_.size() + kWeightPadding);
    share.scratch.reserve(expectation_scratch(most_events, labels));
  }
}

GisFit Gis::iterate() {
  GisFit fit = expect();
  const double squares = scale();
  const double variance = settings_.sigma * settings_.sigma;
  fit.objective = fit.log_likelihood - (settings_.sigma > 0 ? squares / (2 * variance) : 0);
  return fit;
}

GisFit Gis::expect() {
  std::vector<EventFit> fits(blocks_.size());
  team_.run(blocks_.size(), [&](std::size_t block, unsigned member) {
    const Share& share = shares_[member];
    fits[block] = add_expectations(blocks_[block], layout_.rows(), weights_.data(), fixed_,
                                   share.sums.data(), share.scratch.data());
  });
  GisFit whole;
  for (const EventFit& fit : fits) {
    whole.log_likelihood += fit.log_likelihood;
    whole.correct += fit.correct;
  }
  return whole;
}

// Returns the sum of the weights' squares before the step.
double Gis::scale() {
  std::vector<std::int64_t*> sums;
  for (const Share& share : shares_) sums.push_back(share.sums.data());
  const ScalingStep step{
      .weights = weights_.data(),
      .observed = observed_.data(),
      .fixed = fixed_,
      .sums = sums,
      .largest_sum = largest_sum_,
      .precision = settings_.sigma > 0 ? 1 / (settings_.sigma * settings_.sigma) : 0,
      .last_stepped = last_stepped_.data(),
      .momentum = std::min(iterations_ / (iterations_ + 3), kMostMomentum),
  };
  ++iterations_;
  const std::size_t size = layout_.size();
  std::vector<double> squares((size + kScalingRun - 1) / kScalingRun);
  team_.run(squares.size(), [&](std::size_t run, unsigned /*member*/) {
    const std::size_t first = run * kScalingRun;
    squares[run] = scale_weights(step, first, std::min(kScalingRun, size - first));
  });
  return std::accumulate(squares.begin(), squares.end(), 0.0);
}

}  // namespace gpuidx
