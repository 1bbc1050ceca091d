#pragma once

#include <cstdint>
#include <vector>

namespace gpuidx {

enum class Weighting : std::uint8_t {
  kHarmonic,  // a pair at distance d counts 1/d
  kFlat,      // every pair counts 1
};

struct CooccurrenceWindow {
  static constexpr std::uint32_t kWidest = 10'000;

  std::uint32_t width = 15;  // on each side
  Weighting weighting = Weighting::kHarmonic;

  bool operator==(const CooccurrenceWindow&) const = default;
};

// A window's weights in fixed point. They are exact if 64-bit sums have room for a unit that every
// distance divides, as with a width of 15 for a word that occurs 3 * 10^12 times. If not, the unit
// is as large as they have room for, up to 2^40, and weights are rounded.
struct FixedWeights {
  FixedWeights(CooccurrenceWindow window, std::uint64_t largest_count);

  double value_of(std::uint64_t sum) const {
    return static_cast<double>(static_cast<std::int64_t>(sum)) / unit;
  }

  double unit = 1;
  std::vector<std::uint64_t> weights;
};

}  // namespace gpuidx
