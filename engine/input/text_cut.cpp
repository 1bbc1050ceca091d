#include "engine/input/text_cut.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>

#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

// Whether a token never runs on from `previous` into `c`.
bool breaks_before(UChar32 previous, UChar32 c) {
  if (c < 0 || u_isUWhiteSpace(c) != 0) return true;
  const auto kind = u_getIntPropertyValue(c, UCHAR_WORD_BREAK);
  if (kind == U_WB_MIDNUM) return u_isalpha(previous) != 0;
  return kind == U_WB_OTHER && previous != 0x200D &&
         u_getIntPropertyValue(c, UCHAR_LINE_BREAK) != U_LB_COMPLEX_CONTEXT;
}

std::size_t character_start(std::string_view text, std::size_t at) {
  for (int i = 1; i < U8_MAX_LENGTH && U8_IS_TRAIL(text[at]); ++i) ++at;
  return at;
}

std::size_t find_word_break(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t next = character_start(text, 0);
  UChar32 c = 0;
  U8_NEXT(bytes, next, text.size(), c);
  while (next + U8_MAX_LENGTH <= text.size()) {
    const std::size_t at = next;
    const UChar32 previous = c;
    U8_NEXT(bytes, next, text.size(), c);
    if (breaks_before(previous, c)) return at;
  }
  return character_start(text, text.size() / 2);  // both halves are too long to be terms
}

}  // namespace

std::size_t find_text_cut(Window& window, std::size_t begin) {
  const std::size_t from = begin + kTextCutBytes;
  for (std::size_t at = from; at < from + kTextCutBytes; ++at) {
    if (!window.fill(at + 1)) return window.size();
    if (is_space(window.bytes()[at])) return at;
  }
  return from + find_word_break(window.bytes().substr(from, kTextCutBytes));
}

}  // namespace gpuidx
