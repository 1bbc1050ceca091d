// UAX #29's word boundaries, rule by rule as the standard numbers them.
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "tests/reference/words.h"

namespace gpuidx::reference {
namespace {

constexpr int kComplex = -1;  // our tailoring: Line_Break=SA
constexpr int kNoCharacter = -2;

struct Character {
  UChar32 code;  // NUL for invalid bytes, since it separates too
  int kind;      // its Word_Break
  std::size_t begin;
  std::size_t end;
};

int kind_of(UChar32 c) {
  if (c == 0x202F) return U_WB_OTHER;
  const int kind = u_getIntPropertyValue(c, UCHAR_WORD_BREAK);
  const bool complex = u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
  return kind == U_WB_OTHER && complex ? kComplex : kind;
}

std::vector<Character> decode(std::string_view text) {
  std::vector<Character> characters;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t begin = at;
    UChar32 c = 0;
    U8_NEXT(bytes, at, text.size(), c);  // NOLINT(bugprone-*)
    c = std::max(c, 0);
    characters.push_back({c, kind_of(c), begin, at});
  }
  return characters;
}

bool newline(int k) { return k == U_WB_CR || k == U_WB_LF || k == U_WB_NEWLINE; }
bool ignored(int k) { return k == U_WB_EXTEND || k == U_WB_FORMAT || k == U_WB_ZWJ; }
bool hebrew(int k) { return k == U_WB_HEBREW_LETTER; }
bool letter(int k) { return k == U_WB_ALETTER || hebrew(k); }
bool number(int k) { return k == U_WB_NUMERIC; }
bool katakana(int k) { return k == U_WB_KATAKANA; }
bool connector(int k) { return k == U_WB_EXTENDNUMLET; }
bool mid_either(int k) { return k == U_WB_MIDNUMLET || k == U_WB_SINGLE_QUOTE; }
bool mid_letter(int k) { return k == U_WB_MIDLETTER || mid_either(k); }
bool mid_number(int k) { return k == U_WB_MIDNUM || mid_either(k); }

bool is_letter_or_digit(const Character& c) {
  return u_hasBinaryProperty(c.code, UCHAR_ALPHABETIC) != 0 ||
         u_charType(c.code) == U_DECIMAL_DIGIT_NUMBER;
}

// WB4: the kind of the n-th character from `i` on, going by `step`, that is not ignored.
int kind_near(std::span<const Character> text, std::ptrdiff_t i, int step, int n) {
  for (; i >= 0 && i < std::ssize(text); i += step) {
    if (!ignored(text[i].kind) && --n == 0) return text[i].kind;
  }
  return kNoCharacter;
}

// Whether there is no boundary between text[i - 1] and text[i]. WB3d, WB15 and WB16 are left out:
// they join only spaces and flags, which begin no token.
bool joined(std::span<const Character> text, std::ptrdiff_t i) {
  if (newline(text[i - 1].kind) || newline(text[i].kind)) return false;  // WB3a, WB3b
  const bool emoji = u_hasBinaryProperty(text[i].code, UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
  if (text[i - 1].kind == U_WB_ZWJ && emoji && !is_letter_or_digit(text[i])) return true;  // WB3c
  if (ignored(text[i].kind)) return true;                                                  // WB4

  // The boundary in question is a b | c d.
  const int a = kind_near(text, i - 1, -1, 2);
  const int b = kind_near(text, i - 1, -1, 1);
  const int c = text[i].kind;
  const int d = kind_near(text, i, 1, 2);
  return (letter(b) && letter(c)) ||                                                   // WB5
         (letter(b) && mid_letter(c) && letter(d)) ||                                  // WB6
         (letter(a) && mid_letter(b) && letter(c)) ||                                  // WB7
         (hebrew(b) && c == U_WB_SINGLE_QUOTE) ||                                      // WB7a
         (hebrew(b) && c == U_WB_DOUBLE_QUOTE && hebrew(d)) ||                         // WB7b
         (hebrew(a) && b == U_WB_DOUBLE_QUOTE && hebrew(c)) ||                         // WB7c
         (number(b) && number(c)) ||                                                   // WB8
         (letter(b) && number(c)) ||                                                   // WB9
         (number(b) && letter(c)) ||                                                   // WB10
         (number(a) && mid_number(b) && number(c)) ||                                  // WB11
         (number(b) && mid_number(c) && number(d)) ||                                  // WB12
         (katakana(b) && katakana(c)) ||                                               // WB13
         ((letter(b) || number(b) || katakana(b) || connector(b)) && connector(c)) ||  // WB13a
         (connector(b) && (letter(c) || number(c) || katakana(c))) ||                  // WB13b
         (b == kComplex && c == kComplex);
}

// A stray mark after a space or punctuation is no token, even if it is Alphabetic.
bool is_word(std::span<const Character> segment) {
  const int k = segment[0].kind;
  const bool opens = letter(k) || number(k) || katakana(k) || connector(k) || k == kComplex ||
                     (k == U_WB_OTHER && is_letter_or_digit(segment[0]));
  return opens && std::ranges::any_of(segment, is_letter_or_digit);
}

bool is_space(const Character& c) {
  return c.code == 0 || (c.code >= 0x1C && c.code <= 0x1F) ||
         u_hasBinaryProperty(c.code, UCHAR_WHITE_SPACE) != 0;
}

bool is_visible(const Character& c) { return !is_space(c) && !is_invisible(c.code); }

}  // namespace

bool is_invisible(std::int32_t c) {
  return c == 0xAD || c == 0xFEFF || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

std::vector<std::string_view> tokens(std::string_view text, Tokenizer tokenizer) {
  const bool unicode = tokenizer == Tokenizer::kUnicode;
  const std::vector<Character> all = decode(text);
  std::vector<std::string_view> found;
  std::ptrdiff_t begin = 0;
  for (std::ptrdiff_t end = 1; end <= std::ssize(all); ++end) {
    if (end < std::ssize(all) &&
        (unicode ? joined(all, end) : !is_space(all[end - 1]) && !is_space(all[end]))) {
      continue;
    }
    const auto segment = std::span(all).subspan(begin, end - begin);
    if (unicode ? is_word(segment) : std::ranges::any_of(segment, is_visible)) {
      found.push_back(text.substr(segment[0].begin, segment.back().end - segment[0].begin));
    }
    begin = end;
  }
  return found;
}

}  // namespace gpuidx::reference
