// Run by the build: writes ICU's character properties as the two tokenizers' tables, since working
// them out at run time would take longer than a query.
#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "engine/text/char_tables.h"
#include "engine/text/invisible.h"
#include "kernels/common/word_rules.h"

namespace gpuidx {
namespace {

constexpr UChar32 kNarrowNoBreakSpace = 0x202F;

std::uint8_t table_entry(WordClass word_class, bool significant) {
  return static_cast<std::uint8_t>(word_class) | (significant ? CharTable::kSignificant : 0);
}

bool is_letter_or_digit(UChar32 c) { return u_isUAlphabetic(c) != 0 || u_isdigit(c) != 0; }

WordClass unicode_class(UChar32 c) {
  static const std::map<int, WordClass> by_word_break = {
      {U_WB_ALETTER, WordClass::kLetter},
      {U_WB_HEBREW_LETTER, WordClass::kHebrew},
      {U_WB_NUMERIC, WordClass::kDigit},
      {U_WB_KATAKANA, WordClass::kKatakana},
      {U_WB_EXTENDNUMLET, WordClass::kConnector},
      {U_WB_MIDLETTER, WordClass::kMidLetter},
      {U_WB_MIDNUM, WordClass::kMidNumber},
      {U_WB_MIDNUMLET, WordClass::kMidEither},
      {U_WB_SINGLE_QUOTE, WordClass::kSingleQuote},
      {U_WB_DOUBLE_QUOTE, WordClass::kDoubleQuote},
      {U_WB_EXTEND, WordClass::kMark},
      {U_WB_FORMAT, WordClass::kMark},
      {U_WB_ZWJ, WordClass::kJoiner},
  };
  if (c == kNarrowNoBreakSpace) return WordClass::kOther;
  const auto found = by_word_break.find(u_getIntPropertyValue(c, UCHAR_WORD_BREAK));
  if (found != by_word_break.end()) return found->second;
  if (u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT) {
    return WordClass::kComplex;
  }
  if (is_letter_or_digit(c)) return WordClass::kIdeograph;
  if (u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0) return WordClass::kPictograph;
  return WordClass::kOther;
}

bool is_settled(UChar32 c) {
  return c != u'’' && !is_invisible(c) && u_tolower(c) == c && u_getCombiningClass(c) == 0 &&
         u_getIntPropertyValue(c, UCHAR_NFC_QUICK_CHECK) == UNORM_YES;
}

std::uint8_t unicode_entry(UChar32 c) {
  return table_entry(unicode_class(c), is_letter_or_digit(c)) | (is_settled(c) ? kSettled : 0);
}

// U+001C to U+001F separate too, since Python's readers of our exports split on them.
std::uint8_t whitespace_entry(UChar32 c) {
  const bool separates =
      c == 0 || u_isUWhiteSpace(c) != 0 || u_isWhitespace(c) != 0 || U_IS_SURROGATE(c);
  if (separates) return table_entry(WordClass::kOther, false);
  return table_entry(WordClass::kLetter, !is_invisible(c));
}

void write_table(fmt::ostream& out, std::string_view name, std::uint8_t (*entry_of)(UChar32)) {
  using Page = std::array<std::uint8_t, CharTable::kPageSize>;
  std::map<Page, std::size_t> page_numbers;
  std::vector<std::size_t> pages;
  std::vector<int> classes;
  UChar32 c = 0;
  while (pages.size() < CharTable::kPageCount) {
    Page page{};
    for (std::uint8_t& entry : page) entry = entry_of(c++);
    const auto [found, is_new] = page_numbers.emplace(page, page_numbers.size());
    if (is_new) classes.insert(classes.end(), page.begin(), page.end());
    pages.push_back(found->second);
  }
  out.print("const std::uint16_t {}Pages[] = {{{}}};\n", name, fmt::join(pages, ","));
  out.print("const std::uint8_t {}Classes[] = {{{}}};\n", name, fmt::join(classes, ","));
  out.print("const CharTable {0}{{{0}Pages, {0}Classes, {1}}};\n", name, classes.size());
}

}  // namespace
}  // namespace gpuidx

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  auto out = fmt::output_file(argv[1]);
  out.print("#include \"engine/text/char_tables.h\"\nnamespace gpuidx {{\n");
  gpuidx::write_table(out, "kUnicodeChars", gpuidx::unicode_entry);
  gpuidx::write_table(out, "kWhitespaceChars", gpuidx::whitespace_entry);
  out.print("}}\n");
}
