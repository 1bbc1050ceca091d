#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gpuidx {

// A line of a text file of vectors: a word, and then numbers.
struct TextRow {
  std::string_view word;  // with any blanks inside it, as a few of GloVe's have
  std::size_t numbers = 0;
  std::string fault;  // empty if the line is a word and as many finite numbers as there are values
};

// Fills as many of the values as the line has. It has no white space at either end.
TextRow parse_text_row(std::string_view line, std::span<float> values);

}  // namespace gpuidx
