#include "engine/train/window_weights.h"

#include <algorithm>
#include <numeric>

namespace gpuidx {
namespace {

constexpr double kLargestUnit = 0x1p40;
// Below 2^63, with room for the weights that are rounded up.
constexpr double kLargestSum = 0x1.Cp62;

// A multiple of as many of the first distances as `limit` allows.
std::uint64_t harmonic_unit(std::uint32_t width, std::uint64_t limit) {
  std::uint64_t unit = 1;
  for (std::uint64_t distance = 2; distance <= width; ++distance) {
    const std::uint64_t multiple = std::lcm(unit, distance);
    if (multiple > limit) return limit / unit * unit;
    unit = multiple;
  }
  return unit;
}

}  // namespace

FixedWeights::FixedWeights(CooccurrenceWindow window, std::uint64_t largest_count)
    : weights(window.width, 1) {
  if (window.weighting == Weighting::kFlat) return;
  double both_sides = 0;
  for (std::uint32_t distance = 1; distance <= window.width; ++distance) {
    both_sides += 2.0 / distance;
  }
  const double room = kLargestSum / both_sides / std::max<double>(largest_count, 1);
  const std::uint64_t one = harmonic_unit(window.width, std::clamp(room, 1.0, kLargestUnit));
  unit = static_cast<double>(one);
  for (std::uint32_t distance = 1; distance <= window.width; ++distance) {
    weights[distance - 1] = std::max<std::uint64_t>((one + distance / 2) / distance, 1);
  }
}

}  // namespace gpuidx
