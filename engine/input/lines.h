// LF, CRLF and a lone CR each end a line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/input/ascii.h"

namespace gpuidx {

// The first CR or LF at or after `from`, or kNowhere.
std::size_t find_line_end(std::string_view text, std::size_t from = 0);

std::size_t find_last_line_end(std::string_view text);

std::uint64_t count_line_ends(std::string_view text);

// The size of the line end that `text` begins with, if any.
constexpr std::size_t line_end_size(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return !text.empty() && is_line_end(text.front()) ? 1 : 0;
}

// Calls visit(line, index) for each line that is not empty.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (std::uint64_t index = 0; !text.empty(); ++index) {
    const std::string_view line = text.substr(0, find_line_end(text));
    text.remove_prefix(line.size());
    text.remove_prefix(line_end_size(text));
    if (!line.empty()) visit(line, index);
  }
}

}  // namespace gpuidx
