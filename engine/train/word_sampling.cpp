#include "engine/train/word_sampling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace gpuidx {
namespace {

constexpr double kNoisePower = 0.75;

std::uint32_t as_threshold(double chance) {
  return static_cast<std::uint32_t>(std::clamp(chance, 0.0, 1.0) *
                                    std::numeric_limits<std::uint32_t>::max());
}

// Vose's method: each light column is topped up from a heavy word, which may become light itself.
std::vector<NoiseColumn> make_alias_table(std::span<const std::uint64_t> counts) {
  std::vector<double> heights(counts.size());
  std::ranges::transform(counts, heights.begin(),
                         [](double n) { return std::pow(n, kNoisePower); });
  const double mean = std::accumulate(heights.begin(), heights.end(), 0.0) / heights.size();

  std::vector<NoiseColumn> table(counts.size());
  std::vector<WordId> order(counts.size());  // the light words, then the heavy ones
  auto heavy = order.end();
  auto light_end = order.begin();
  for (WordId word = 0; word < table.size(); ++word) {
    heights[word] /= mean;
    table[word] = {0, word};
    *(heights[word] < 1 ? light_end++ : --heavy) = word;
  }
  for (auto light = order.begin(); light != heavy && heavy != order.end(); ++light) {
    table[*light] = {as_threshold(heights[*light]), *heavy};
    heights[*heavy] -= 1 - heights[*light];
    if (heights[*heavy] < 1) ++heavy;
  }
  return table;
}

}  // namespace

WordSampling::WordSampling(std::span<const std::uint64_t> counts, double sample,
                           std::uint32_t epochs)
    : keep_up_to(counts.size()), noise(make_alias_table(counts)), updates(counts.size()) {
  // In a small text the share comes to less than one occurrence, which would leave next to nothing.
  const double frequent =
      std::max(1.0, sample * std::accumulate(counts.begin(), counts.end(), 0.0));
  for (std::size_t word = 0; word < counts.size(); ++word) {
    const double ratio = frequent / static_cast<double>(counts[word]);
    const double chance = sample == 0 ? 1 : std::min(1.0, std::sqrt(ratio) + ratio);
    keep_up_to[word] = as_threshold(chance);
    updates[word] = static_cast<float>(chance * static_cast<double>(counts[word]) * epochs);
    windows += updates[word];
  }
}

}  // namespace gpuidx
