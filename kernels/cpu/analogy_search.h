#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/common/word_id.h"

namespace gpuidx {

struct Candidates {
  const float* rows;  // back to back
  std::size_t dimension;
  std::span<const WordId> word_of;  // for each row; several rows may spell one word
};

// Rows a, b and c, each of which is its own word.
using Analogy = std::array<WordId, 3>;

inline constexpr WordId kNoAnswer = 0xFFFFFFFF;

// For each analogy, the word of the first row with the largest product with b - a + c, other than
// those three words.
std::vector<WordId> solve_analogies(const Candidates& candidates,
                                    std::span<const Analogy> analogies, unsigned threads);

}  // namespace gpuidx
