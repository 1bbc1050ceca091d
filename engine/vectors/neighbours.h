#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/vectors/word_vectors.h"

namespace gpuidx {

// The word as an index would fold it. One that is not UTF-8 stays as it is.
std::string folded_word(std::string_view word, bool keep_case);

struct Neighbour {
  WordId word;
  double cosine;
};

// The `count` other words nearest to the sum of `plus` less the sum of `minus`, the nearest first,
// and equals in the vectors' order. The vectors are normalized. A word is looked up as it is
// spelled and then folded; one that is missing is a std::out_of_range that names it.
std::vector<Neighbour> find_neighbours(const WordVectors& vectors,
                                       std::span<const std::string> plus,
                                       std::span<const std::string> minus, std::uint64_t count);

}  // namespace gpuidx
