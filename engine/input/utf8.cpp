#include "engine/input/utf8.h"

#include <simdjson.h>
#include <unicode/utf8.h>

#include <cstddef>
#include <cstdint>

namespace gpuidx {
namespace {

// Calls visit(i) for each invalid byte.
template <class Visit>
void for_each_invalid(std::string_view text, Visit visit) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    std::size_t at = next;
    UChar32 c = 0;
    U8_NEXT(bytes, next, text.size(), c);
    while (c < 0 && at < next) visit(at++);
  }
}

}  // namespace

bool is_utf8(std::string_view text) {
  return text.empty() || simdjson::validate_utf8(text.data(), text.size());
}

bool blank_invalid_utf8(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  if (is_utf8(view)) return false;
  for_each_invalid(view, [&](std::size_t at) { text[at] = ' '; });
  return true;
}

void append_as_utf8(std::string_view name, std::string& out) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::size_t done = 0;
  if (!is_utf8(name)) {
    for_each_invalid(name, [&](std::size_t at) {
      const auto byte = static_cast<std::uint8_t>(name[at]);
      out.append(name.substr(done, at - done)).append({'%', kHex[byte >> 4], kHex[byte & 15]});
      done = at + 1;
    });
  }
  out.append(name.substr(done));
}

}  // namespace gpuidx
