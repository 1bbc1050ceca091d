#include "engine/language/word_strata.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/cell_rules.h"
#include "kernels/common/permutation.h"

namespace gpuidx {

// Each stratum takes its share of the weight that is left, and leaves a word for each after it.
WordStrata::WordStrata(std::span<const std::uint64_t> counts, std::uint32_t most)
    : starts_{kUnknownWord, kSentenceEnd, kFirstWord} {
  constexpr double kPower = 0.6;
  const auto weight_of = [&](WordId word) { return std::pow(counts[word], kPower); };
  const std::uint32_t words = counts.size();
  double left = 0;
  for (WordId word = kFirstWord; word < words; ++word) left += weight_of(word);

  WordId word = kFirstWord;
  for (std::uint32_t strata = std::min(most, words) - kFirstWord; strata > 1; --strata) {
    const double next_left = left - left / strata;
    do {
      left -= weight_of(word++);
    } while (word + strata <= words && left - weight_of(word) / 2 > next_left);
    starts_.push_back(word);
  }
  starts_.push_back(words);
}

std::uint32_t WordStrata::stratum_of(WordId word) const {
  return std::ranges::upper_bound(starts_, word) - starts_.begin() - 1;
}

WordId WordStrata::draw(std::uint32_t stratum, std::uint64_t key) const {
  return starts_[stratum] + ((mix_bits(key + stratum) >> 32) * words_in(stratum) >> 32);
}

}  // namespace gpuidx
