#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace gpuidx {

// The learning rate warms up, and then falls in a line to zero at the end of the last epoch. It is
// also halved by each setback: an epoch that does not beat the best validation perplexity.
// Checkpoints hold its bytes.
struct RateSchedule {
  static constexpr std::uint64_t kWarmUpUpdates = 30;
  static constexpr std::uint64_t kMostSetbacksInARow = 3;

  std::uint64_t updates = 0;
  std::uint64_t epochs = 0;
  std::uint64_t best_epoch = 0;
  std::uint64_t setbacks = 0;
  double best_perplexity = std::numeric_limits<double>::infinity();

  // Counts an update, and gives its share of the full rate. `done` is the share of the whole run.
  double next_share(double done) {
    const double warmth = std::min(1.0, static_cast<double>(++updates) / kWarmUpUpdates);
    return warmth * (1 - done) * std::exp2(-static_cast<double>(setbacks));
  }

  // True if this is the best so far.
  bool end_epoch(double perplexity) {
    ++epochs;
    if (!(perplexity < best_perplexity)) {
      ++setbacks;
      return false;
    }
    best_perplexity = perplexity;
    best_epoch = epochs;
    return true;
  }

  bool has_stalled() const { return epochs - best_epoch >= kMostSetbacksInARow; }
};

}  // namespace gpuidx
