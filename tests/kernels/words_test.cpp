// The word rules and the analyzer, on the host.
#include <gtest/gtest.h>
#include <unicode/unistr.h>

#include "engine/text/analyzer.h"
#include "engine/text/char_tables.h"
#include "tests/kernels/word_break_cases.h"
#include "tests/reference/random_text.h"
#include "tests/reference/words.h"

namespace gpuidx::test {
namespace {

using namespace std::string_literals;
using Spans = std::vector<std::pair<std::size_t, std::size_t>>;
using Terms = std::vector<std::string>;

constexpr const char* kDropped = "(dropped)";

Spans spans(const std::string& text, Tokenizer tokenizer) {
  const std::string line = text + "\n";
  Spans found;
  for_each_token(tokenizer == Tokenizer::kUnicode ? kUnicodeChars : kWhitespaceChars,
                 reinterpret_cast<const std::uint8_t*>(line.data()), 0, text.size(),
                 [&](std::uint32_t begin, std::uint32_t end) { found.emplace_back(begin, end); });
  return found;
}

Spans reference_spans(const std::string& text, Tokenizer tokenizer) {
  Spans found;
  for (const std::string_view token : reference::tokens(text, tokenizer)) {
    found.emplace_back(token.data() - text.data(), token.data() + token.size() - text.data());
  }
  return found;
}

// The analyzer's terms, which must be the reference's too.
Terms terms(const std::string& text, const AnalyzerSettings& settings = {}) {
  Terms found;
  Analyzer(settings).analyze(text, [&](std::optional<std::string_view> term) {
    found.emplace_back(term.value_or(kDropped));
  });
  Terms expected;
  for (const std::string_view token : reference::tokens(text, settings.tokenizer)) {
    expected.push_back(reference::term(token, settings).value_or(kDropped));
  }
  EXPECT_EQ(found, expected);
  return found;
}

TEST(WordRules, UnicodesOwnTest) {
  const auto cases = word_break_cases();
  if (cases.empty()) GTEST_SKIP() << "WordBreakTest.txt is not installed";
  ASSERT_GT(cases.size(), 1800U);
  for (const WordBreakCase& line : cases) {
    EXPECT_EQ(spans(line.text, Tokenizer::kUnicode), line.tokens) << line.line;
    EXPECT_EQ(reference_spans(line.text, Tokenizer::kUnicode), line.tokens) << line.line;
  }
}

TEST(WordRules, AgreeWithTheReference) {
  reference::RandomText random(1);
  for (int round = 0; round < 20'000 && !HasFailure(); ++round) {
    const std::string text = random.text(20);
    SCOPED_TRACE(testing::PrintToString(text));
    for (const Tokenizer tokenizer : {Tokenizer::kUnicode, Tokenizer::kWhitespace}) {
      EXPECT_EQ(spans(text, tokenizer), reference_spans(text, tokenizer));
      terms(text, {tokenizer, round % 4 == 0, "", {}});
    }
  }
}

TEST(Analyzer, KeepsWordsWhole) {
  EXPECT_EQ(terms("Don't 3.14, example.com: snake_case ___ © 😀"),
            (Terms{"don't", "3.14", "example.com", "snake_case"}));
  EXPECT_EQ(terms("हिन्दी ภาษาไทย"), (Terms{"हिन्दी", "ภาษาไทย"}));
  EXPECT_EQ(terms("index你好index"), (Terms{"index", "你", "好", "index"}));
}

TEST(Analyzer, SeparatesAtSpacesNulAndInvalidBytes) {
  for (const Tokenizer tokenizer : {Tokenizer::kUnicode, Tokenizer::kWhitespace}) {
    EXPECT_EQ(terms("a\u00A0b\u202Fc\0d\xFFx\x1Fy"s, {tokenizer, false, "", {}}),
              (Terms{"a", "b", "c", "d", "x", "y"}));
  }
}

TEST(Analyzer, FoldsSpellingsTogether) {
  EXPECT_EQ(terms("café cafe\u0301"), Terms(2, "café"));
  EXPECT_EQ(terms("İstanbul istanbul I\u0307stanbul"), Terms(3, "istanbul"));
  EXPECT_EQ(terms("don’t don't"), Terms(2, "don't"));
  EXPECT_EQ(terms("\uFEFFco\u00ADop\u200E coop"), Terms(2, "coop"));
  EXPECT_EQ(terms("a\u200Cb"), Terms{"a\u200Cb"});
}

TEST(Analyzer, SkipsFoldingOnlyWhereItWouldChangeNothing) {
  Analyzer analyzer({});
  for (UChar32 c = 0x80; c < 0x20000 && !HasFailure(); ++c) {
    if (U_IS_SURROGATE(c)) continue;
    for (const char16_t* before : {u"i", u"\u1100", u"\uAC00", u"\u0995\u09C7"}) {
      std::string spelling;
      icu::UnicodeString(before).append(c).toUTF8String(spelling);
      const std::string term(analyzer.term_of(spelling).value());
      EXPECT_EQ(analyzer.term_of_spelling(spelling), term) << c;
    }
  }
}

TEST(Analyzer, StartsATokenOnlyAtAWordCharacter) {
  EXPECT_EQ(terms("a \u093F ,\u093F b"), (Terms{"a", "b"}));
  EXPECT_EQ(terms("_\u093F"), Terms{"_\u093F"});
  EXPECT_EQ(terms("a\u200D😀 你\u200Dℹ"), (Terms{"a\u200D😀", "你\u200D", "ℹ"}));
}

TEST(Analyzer, DropsLongTokens) {
  const std::string longest(255, 'x');
  EXPECT_EQ(terms("a " + std::string(40'000, 'x') + " " + longest + " y" + longest),
            (Terms{"a", kDropped, longest, kDropped}));
}

TEST(Analyzer, NeverStemsToOrFromAStopWord) {
  EXPECT_EQ(terms("running was ands s", {Tokenizer::kUnicode, false, "porter", {"and", "was"}}),
            (Terms{"run", "was", "ands", "s"}));
}

}  // namespace
}  // namespace gpuidx::test
