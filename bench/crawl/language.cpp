#include "bench/crawl/language.h"

#include <unicode/unistr.h>

#include <bit>
#include <string>

namespace gpuidx::bench {
namespace {

std::vector<Language::Syllable> combine(std::string_view onsets, std::string_view vowels) {
  std::vector<Language::Syllable> syllables;
  for (const std::string_view vowel : split_at_bars(vowels)) {
    for (const std::string_view onset : split_at_bars(onsets)) {
      syllables.emplace_back(std::string(onset).append(vowel));
    }
  }
  return syllables;
}

std::string han_characters() {
  constexpr UChar32 kFirst = 0x4E00;
  constexpr UChar32 kCount = 2048;
  icu::UnicodeString list(kFirst);
  for (UChar32 c = kFirst + 1; c < kFirst + kCount; ++c) list.append(u'|').append(c);
  std::string text;
  return list.toUTF8String(text);
}

constexpr std::string_view kLatin =
    "t|s|r|n|l|d|c|m|p|b|g|f|h|v|w|k|j|z|th|st|ch|sh|pr|tr|br|gr|cl|pl|fl|sp|cr|bl";
constexpr std::string_view kLatinCapitals =
    "T|S|R|N|L|D|C|M|P|B|G|F|H|V|W|K|J|Z|Th|St|Ch|Sh|Pr|Tr|Br|Gr|Cl|Pl|Fl|Sp|Cr|Bl";
constexpr std::string_view kEnglishWords =
    "the|and|of|to|a|in|is|for|you|that|with|on|it|this|are|as|be|your|or|at|by|from|we|was|have|"
    "not|can|will|an|all|our|more|has|but|they|their|if|about|one|new|which|out|up|also|there|"
    "when|what|time|other|into|some|no|these|than|how|it's|then|people|only|first|don’t|such|"
    "information|because|through|business|between|different|service|important|available";
constexpr std::string_view kDevanagari = "क|ग|च|ज|त|द|न|प|ब|म|य|र|ल|व|स|ह";

}  // namespace

Language::Language(const Sketch& sketch)
    : sketch_(sketch),
      syllables_{combine(sketch.onsets, sketch.vowels),
                 combine(sketch.capital_onsets, sketch.vowels)},
      syllable_bits_(std::countr_zero(syllables_[0].size())) {}

void Language::spell(std::uint64_t rank, bool capital, Word& word) const {
  constexpr int kMaxSyllables = 5;
  const Syllable* const lower_case = syllables_[0].data();
  const int bits = syllable_bits_;
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  std::array<Syllable, kMaxSyllables> digits{syllables_[capital ? 1 : 0][rank & mask]};
  std::size_t size = digits[0].size();
#pragma GCC unroll 4
  for (int i = 1; i < kMaxSyllables; ++i) {
    rank >>= bits;
    digits[i] = lower_case[rank & mask];
    size += digits[i].size() * static_cast<std::size_t>(rank != 0);
  }
  char* out = word.data();
#pragma GCC unroll 5
  for (const Syllable& digit : digits) out = digit.append_to(out);
  word.end_at(word.data() + size);
}

std::vector<std::string_view> split_at_bars(std::string_view list) {
  std::vector<std::string_view> entries;
  for (std::size_t bar = list.find('|'); bar != std::string_view::npos; bar = list.find('|')) {
    entries.push_back(list.substr(0, bar));
    list.remove_prefix(bar + 1);
  }
  entries.push_back(list);
  return entries;
}

const std::vector<Language>& languages() {
  static const std::string han = han_characters();
  static const std::vector<Language> all = {
      Language({"eng", 0.80, kLatin, kLatinCapitals, "e|a|o|i|u|y|ea|ou", kEnglishWords, " ", ", ",
                ". "}),
      Language({"fra", 0.10, kLatin, kLatinCapitals, "e|a|o|i|u|ai|é|ou",
                "de|la|et|le|les|des|en|un|du|une|pour|est|dans|c’est", " ", ", ", ". "}),
      Language({"rus", 0.05, "н|т|с|р|в|л|к|м|д|п|з|б|г|ч|ж|ш", "Н|Т|С|Р|В|Л|К|М|Д|П|З|Б|Г|Ч|Ж|Ш",
                "о|е|а|и|у|я|ы|ю", "и|в|не|на|что|с|по|как", " ", ", ", ". "}),
      Language({"zho", 0.04, han, han, "", "的|是|在|了", "", "，", "。"}),
      Language({"hin", 0.01, kDevanagari, kDevanagari, "|ा|ि|ी|ु|ू|े|ो", "के|में|है|और", " ", ", ", "। "}),
  };
  return all;
}

}  // namespace gpuidx::bench
