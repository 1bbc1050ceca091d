// The sampled softmax. The vocabulary is cut into strata: runs of words with about the same count.
// Frequent words have one each. A step draws one word from each stratum, and adds the log of the
// stratum's size to its logit; a target takes the place of the word drawn from its own. The softmax
// of those logits is then the exact posterior of which of them is the target, so training aims at
// the same probabilities as under the full softmax, which is the case of a stratum for each word.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/word_id.h"

namespace gpuidx {

class WordStrata {
 public:
  // `counts` fall from kFirstWord on. There are `most` strata, above kFirstWord, or one for each
  // word.
  WordStrata(std::span<const std::uint64_t> counts, std::uint32_t most);

  std::uint32_t size() const { return starts_.size() - 1; }
  bool is_full() const { return size() == starts_.back(); }
  std::uint32_t words_in(std::uint32_t stratum) const {
    return starts_[stratum + 1] - starts_[stratum];
  }

  std::uint32_t stratum_of(WordId word) const;
  WordId draw(std::uint32_t stratum, std::uint64_t key) const;

 private:
  std::vector<WordId> starts_;
};

}  // namespace gpuidx
