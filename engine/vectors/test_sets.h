// The files that vectors are judged by. Each reader throws FileError, naming the line.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace gpuidx {

struct RatedPair {
  std::string first;
  std::string second;
  double rating;
};

// A table with tabs, semicolons, commas or spaces between its columns. The pair is its first two
// columns of words, and the rating the first column of numbers after them, or else before.
// Headings, and lines that begin with '#', are passed over.
std::vector<RatedPair> read_pairs(const std::string& path);

struct AnalogySection {
  std::string name;
  std::vector<std::array<std::string, 4>> questions;  // the first is to the second as ...
};

// word2vec's layout: four words a line, under lines such as ": capital-cities".
std::vector<AnalogySection> read_analogies(const std::string& path);

}  // namespace gpuidx
