#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/vectors/word_vectors.h"
#include "kernels/cpu/coarse_rows.h"

namespace gpuidx {

// The word as an index would fold it. One that is not UTF-8 stays as it is.
std::string folded_word(std::string_view word, bool keep_case);

struct Neighbour {
  WordId word;
  double cosine;
};

// The `count` other words nearest to the sum of `plus` less the sum of `minus`, the nearest first,
// and equals in the vectors' order. Each vector counts as if it were normalized. A word is looked
// up as it is spelled and then folded; one that is missing is a std::out_of_range that names it.
// With the vectors' `coarse` rows the answer is the same, and many times as quick.
std::vector<Neighbour> find_neighbours(const WordVectors& vectors,
                                       std::span<const std::string> plus,
                                       std::span<const std::string> minus, std::uint64_t count,
                                       unsigned threads = 1, const CoarseRows* coarse = nullptr);

}  // namespace gpuidx
