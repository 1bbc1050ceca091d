#include "engine/vectors/text_row.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/vectors/fields.h"

namespace gpuidx {
namespace {

std::string not_a_number(std::string_view field) {
  constexpr std::size_t kLongestShown = 40;
  return fmt::format("'{}' is not a finite number such as 0.25", field.substr(0, kLongestShown));
}

}  // namespace

TextRow parse_text_row(std::string_view line, std::span<float> values) {
  TextRow row{take_field(line), 0, ""};
  std::string_view rest_of_word;
  while (!line.empty()) {
    const std::string_view field = take_field(line);
    // As a double, so that a value too small for a float is zero and not an error.
    const std::optional<double> number = as_number<double>(field);
    if (!number && row.numbers == 0) {
      row.word = {row.word.begin(), field.end()};
      if (rest_of_word.empty()) rest_of_word = field;
      continue;
    }
    if (!number || !std::isfinite(static_cast<float>(*number))) {
      row.fault = not_a_number(field);
      return row;
    }
    if (row.numbers < values.size()) values[row.numbers] = static_cast<float>(*number);
    ++row.numbers;
  }
  if (row.numbers == values.size() && row.numbers > 0) return row;
  if (row.numbers <= values.size() && !rest_of_word.empty()) {
    row.fault = not_a_number(rest_of_word);
  } else if (row.numbers == 0) {
    row.fault = "a word, a space and numbers with spaces between were expected";
  } else {
    row.fault = fmt::format("{} numbers were expected, and it has {}", values.size(), row.numbers);
  }
  return row;
}

}  // namespace gpuidx
