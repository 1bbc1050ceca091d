// The "Name: value" lines that WARC records and HTTP messages begin with.
#pragma once

#include <cstddef>
#include <string_view>

#include "engine/input/ascii.h"

namespace gpuidx {

inline constexpr std::size_t kMaxHeaderBytes = std::size_t{256} << 10;

// Calls visit(name, value) for each line up to a blank one, or until it returns false. A line with
// no colon is all name. Returns the size with the blank line, or kNowhere if none was reached.
template <class Visit>
std::size_t read_headers(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0;;) {
    const std::size_t end = bytes.find('\n', at);
    if (end == kNowhere) return kNowhere;
    std::string_view line = bytes.substr(at, end - at);
    at = end + 1;
    if (line.find_first_not_of('\r') == kNowhere) return at;
    const std::string_view name = split_off(line, ':');
    if (!visit(name, trim(line))) return kNowhere;
  }
}

}  // namespace gpuidx
