#include "tests/reference/random_text.h"

#include <unicode/unistr.h>

#include <array>
#include <string_view>

namespace gpuidx::reference {
namespace {

using namespace std::string_view_literals;

constexpr auto kAscii = "aZiI09__..,,;::''\"\"  \t\n\r-@[`{\x1c\x7f\0"sv;

// clang-format off
constexpr auto kPieces = std::to_array<std::string_view>({
    "é", "É", "İ", "Σ", "ß", "ж", "Ж", "한", "\u1100", "\u1161", "𐐀", "\u212A", "\u02C2",  // letters
    "א", "ש", "\u05F3", "\u05F4", "٣", "\u066B", "５", "カ", "ー", "\u30A0", "‿",
    "你", "好", "の", "𠀀", "ก", "\u0E31", "ໂ", "\u104A", "\u109E",              // ideographs and SA
    "’", "·", "\u060C", "．", "。", "—", "©", "\u00A0", "\u202F", "\u2028", "\u0085", "\u3000",
    "\u0301", "\u0307", "\u0323", "\u093F", "\u00AD", "\u200C", "\u200D", "\u200D", "\u200E",
    "\uFEFF", "\u200B", "😀", "🏽", "🇩", "Ⓜ", "ℹ",
    "\x80", "\xC3", "\xE4\xBD", "\xF0\x9F\x98", "\xC0\xAF", "\xE0\x81\x81", "\xED\xA0\x80",
    "\xF0\x80\x81\x81", "\xF4\x90\x80\x80", "\xF8\x90\x80\x80", "\xFF"});

constexpr auto kCommonWords = std::to_array<std::string_view>({
    "the", "The", "of", "a", "AND", "running", "runs", "don't", "don’t", "café", "CAFE\u0301",
    "3.14", "example.com", "snake_case", "ands", "international", "Internationale", "with"});
// clang-format on

}  // namespace

std::string RandomText::word() {
  const std::size_t rank = skewed_below(15);
  if (rank < kCommonWords.size()) return std::string(kCommonWords[rank]);
  return (below(8) == 0 ? "W" : "w") + std::string(rank % 19, 'x') + std::to_string(rank);
}

std::string RandomText::any_character() {
  const std::size_t choice = below(16);
  if (choice < 8) return {kAscii[below(kAscii.size())]};
  if (choice < 15) return std::string(kPieces[below(kPieces.size())]);
  std::string bytes;
  const auto code = static_cast<UChar32>(below(std::size_t{0x200} << below(9)));
  return icu::UnicodeString(code).toUTF8String(bytes);
}

std::string RandomText::text(std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) {
    const std::size_t choice = below(64);
    if (choice < 32) {
      text += word() + (below(10) == 0 ? "\n" : " ");
    } else if (choice < 40) {
      for (std::size_t n = below(12); n > 0; --n) text += kAscii[below(kAscii.size())];
    } else if (choice < 63) {
      for (std::size_t n = below(8); n > 0; --n) text += any_character();
    } else {
      std::string unit = any_character();
      if (below(2) == 0) unit += any_character();
      for (std::size_t n = skewed_below(10); n > 0; --n) text += unit;
    }
  }
  return text;
}

std::vector<std::string> RandomText::documents(std::size_t bytes) {
  std::vector<std::string> documents;
  for (std::size_t total = 0; total < bytes; total += documents.back().size() + 1) {
    documents.push_back(text(skewed_below(below(8) == 0 ? 15 : 9)));
  }
  return documents;
}

}  // namespace gpuidx::reference
