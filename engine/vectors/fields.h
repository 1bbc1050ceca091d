// The pieces of a line of text, for the readers in this folder.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "engine/input/ascii.h"

namespace gpuidx {

// Removes and returns the first field of a line that begins with one, and the blanks after it.
inline std::string_view take_field(std::string_view& line) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const std::string_view field(line.begin(), std::ranges::find_if(line, is_blank));
  line = {std::find_if_not(field.end(), line.end(), is_blank), line.end()};
  return field;
}

// Empty unless all the text is such a number.
template <class Number>
std::optional<Number> as_number(std::string_view text) {
  text = without_prefix(text, "+");
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace gpuidx
