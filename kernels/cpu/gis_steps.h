// The two halves of an iteration of Generalized Iterative Scaling (Darroch and Ratcliff 1972).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/cpu/maxent_rows.h"

namespace gpuidx {

struct MaxentEvent {
  std::uint32_t size;   // its features
  std::uint32_t count;  // the times that it was seen
  float value;          // of each feature, unless they have their own
  std::uint32_t label;
};

// This many more features, of any valid numbers, can be read after a block's last.
inline constexpr std::size_t kFeaturesAhead = 128;

struct EventBlock {
  std::span<const MaxentEvent> events;
  const std::uint32_t* features;  // of all of them, back to back
  const float* values;            // beside the features, or null
};

// Expectations are summed as integers, so the order of the sum cannot change it.
struct FixedPoint {
  double one = 0;  // the integer that stands for 1
  // In place of that, one for each weight and the same along a row, if features have values.
  const double* ones = nullptr;
};

struct EventFit {
  double log_likelihood = 0;
  std::uint64_t correct = 0;
};

// An array of weights, and each array beside it, has room for this many more.
inline constexpr std::size_t kWeightPadding = 8;

// Adds each weight's expected feature value over the block to `sums`. `scratch` has room for
// expectation_scratch() numbers.
EventFit add_expectations(const EventBlock& block, const MaxentRows& rows, const double* weights,
                          FixedPoint fixed, std::int64_t* sums, double* scratch);

constexpr std::size_t expectation_scratch(std::size_t events, std::size_t labels) {
  return events * (labels + 1) + 2 * kWeightPadding;
}

struct ScalingStep {
  double* weights;
  const double* observed;  // a weight stays 0 where this is 0
  FixedPoint fixed;
  std::span<std::int64_t* const> sums;  // each thread's copy
  double largest_sum;                   // of any event's feature values
  double precision;                     // of a Gaussian prior: 1 / variance, or 0 for none
  double* last_stepped;                 // the weights before momentum was added; null for none
  double momentum;
};

// Weights are scaled this many at a time.
inline constexpr std::size_t kScalingRun = 1024;

// Joins and clears the sums of `count` weights from `first`, a multiple of kScalingRun, and moves
// the weights. Returns the sum of their squares before the move.
double scale_weights(const ScalingStep& step, std::size_t first, std::size_t count);

}  // namespace gpuidx
