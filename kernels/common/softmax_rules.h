// A language model's output layer. See network_rules.h for what a rule is.
//
// A word's row holds its vector and then its bias, and an output ends in a constant 1 to match. So
// the product of the two, over all their columns, is the word's logit.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/common/network_rules.h"
#include "kernels/common/word_id.h"

namespace gpuidx {

GPUIDX_HOST_DEVICE float logit_of(const float* word, const float* output, std::uint32_t columns,
                                  auto team) {
  return team.sum(columns, [&](auto i) { return word[i] * output[i]; });
}

// The loss and its gradients. Each column stands for a stratum of words through one of them, and
// the target stands for its own. Under the full softmax each stratum is a single word.
struct SoftmaxLoss {
  Matrix logits;  // without their biases; replaced by their gradients, or by 0 for the target
  const float* biases;
  const float* log_sizes;  // of the strata
  const WordId* targets;
  const std::uint32_t* strata;  // of the targets
  Matrix words;
  Matrix outputs;
  float weight;  // of each row in the loss

  float* losses;         // added to, with no weight
  float* target_slopes;  // the gradients of the targets' logits
  Matrix output_slopes;  // set to the part that comes through the target

  std::uint32_t width() const { return logits.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const values = logits[row];
    const float* const word = words[targets[row]];
    const std::uint32_t stratum = strata[row];
    const float logit = logit_of(word, outputs[row], words.columns, team);
    const float own = logit + log_sizes[stratum];
    const float most = team.max(logits.columns, [&](auto i) {
      const float other = values[i] + biases[i] + log_sizes[i];
      return values[i] = std::uint32_t(i) == stratum ? own : other;
    });
    const float total =
        team.sum(logits.columns, [&](auto i) { return values[i] = bounded_exp(values[i] - most); });
    const float scale = weight / total;
    team.each(logits.columns,
              [&](auto i) { values[i] *= std::uint32_t(i) == stratum ? 0 : scale; });

    const float slope = bounded_exp(own - most) * scale - weight;
    float* const output_slope = output_slopes[row];
    team.each(output_slopes.columns, [&](auto i) { output_slope[i] = slope * word[i]; });
    team.once([&] {
      losses[row] += most + logf(total) - logit;
      target_slopes[row] = slope;
    });
  }
};

// Completes each word's gradient from its uses in the window, in their order. With no atomics, it
// is the same on every run.
struct CollectWordSlopes {
  Matrix gradients;
  std::uint32_t candidates;     // the first rows, which the softmax's columns have filled
  const std::uint32_t* starts;  // of each row's uses, and then their end
  const std::uint32_t* uses;    // rows of input_slopes, then rows of outputs, counted on
  Matrix input_slopes;
  Dropout dropout;  // of the inputs
  Matrix outputs;
  const float* target_slopes;

  std::uint32_t width() const { return gradients.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const gradient = gradients[row];
    if (row >= candidates) team.each(gradients.columns, [&](auto i) { gradient[i] = 0; });
    for (std::uint32_t use = starts[row]; use < starts[row + 1]; ++use) {
      const std::uint32_t place = uses[use];
      if (place < input_slopes.rows) {
        const float* const slope = input_slopes[place];
        team.each(input_slopes.columns,
                  [&](auto i) { gradient[i] += slope[i] * dropout(place, i); });
      } else {
        const float* const output = outputs[place - input_slopes.rows];
        const float slope = target_slopes[place - input_slopes.rows];
        team.each(gradients.columns, [&](auto i) { gradient[i] += slope * output[i]; });
      }
    }
  }
};

// For scoring, which takes the vocabulary a band at a time: adds a band to the log of each row's
// sum of exponentials.
struct AddToLogSums {
  Matrix logits;  // without their biases
  const float* biases;
  float* log_sums;
  bool is_first;

  std::uint32_t width() const { return logits.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const values = logits[row];
    const float most = team.max(logits.columns, [&](auto i) { return values[i] += biases[i]; });
    const float total =
        team.sum(logits.columns, [&](auto i) { return bounded_exp(values[i] - most); });
    team.once([&] {
      const float band = most + logf(total);
      const float before = log_sums[row];
      const float larger = band < before ? before : band;
      log_sums[row] = is_first ? band : larger + log1pf(expf(-fabsf(band - before)));
    });
  }
};

// Turns those sums into the targets' losses.
struct SubtractTargets {
  const WordId* targets;
  Matrix words;
  Matrix outputs;
  float* log_sums;

  std::uint32_t width() const { return words.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    const float logit = logit_of(words[targets[row]], outputs[row], words.columns, team);
    team.once([&] { log_sums[row] -= logit; });
  }
};

}  // namespace gpuidx
