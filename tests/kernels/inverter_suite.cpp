// Every device's inverter against the reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "engine/text/analyzer.h"
#include "engine/text/lexicon_builder.h"
#include "tests/kernels/devices.h"
#include "tests/kernels/expect_segment.h"
#include "tests/kernels/word_break_cases.h"
#include "tests/reference/index.h"
#include "tests/reference/random_text.h"

namespace gpuidx::test {
namespace {

using reference::RandomText;
using Texts = std::vector<std::string>;

AnalyzerSettings english() { return {Tokenizer::kUnicode, false, "", english_stop_words()}; }

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

// Adds the texts in batches from one document to all of them.
void add_all(Inverter& inverter, std::span<const std::string> texts) {
  std::minstd_rand random(texts.size());
  while (!texts.empty()) {
    const std::size_t count = std::min(texts.size(), 1 + random() % (1U << random() % 12));
    std::string text;
    std::vector<std::uint32_t> ends;
    for (const std::string& document : texts.first(count)) {
      ends.push_back(text.append(document).append("\n").size());
    }
    inverter.add({text, ends});
    std::ranges::fill(text, '?');
    texts = texts.subspan(count);
  }
}

class Inverters : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (!GetParam().why_absent.empty()) GTEST_SKIP() << GetParam().why_absent;
  }

  // Makes one segment after another with the same inverter.
  static void check_segments(const std::vector<Texts>& segments, const AnalyzerSettings& settings,
                             bool counts_only = false) {
    InverterOptions options = inverter_options(settings);
    options.counts_only = counts_only;
    const auto inverter = GetParam().make(options);
    for (const Texts& texts : segments) {
      add_all(*inverter, texts);
      expect_segment(inverter->finish(), reference::invert(texts, settings), counts_only);
    }
  }

  static void check(const Texts& texts, const AnalyzerSettings& settings = english()) {
    check_segments({texts}, settings);
  }
};

TEST_P(Inverters, RandomText) { check(RandomText(1).documents(500'000)); }

TEST_P(Inverters, WhitespaceTokenizer) {
  check(RandomText(2).documents(100'000), {Tokenizer::kWhitespace, false, "", {"a", "the"}});
  check(RandomText(3).documents(100'000), {Tokenizer::kWhitespace, true, "", {}});
}

TEST_P(Inverters, KeepCase) {
  check(RandomText(4).documents(100'000), {Tokenizer::kUnicode, true, "", english_stop_words()});
}

TEST_P(Inverters, Stemming) {
  check(RandomText(5).documents(100'000),
        {Tokenizer::kUnicode, false, "porter", english_stop_words()});
}

TEST_P(Inverters, CountsOnly) {
  check_segments({RandomText(6).documents(100'000), {}}, english(), true);
}

TEST_P(Inverters, LongStopList) {
  const Texts texts = RandomText(7).documents(100'000);
  AnalyzerSettings settings;
  for (const auto& [text, term] : reference::invert(texts, settings).terms) {
    if (term.id % 3 != 0) settings.stop_words.push_back(text);
  }
  check(texts, settings);
}

TEST_P(Inverters, NothingToIndex) {
  check_segments({{}, {""}, {"", "----", "\r\n\r\n"}, {"the a", "of"}, {repeated("x", 2000)}, {}},
                 english());
}

TEST_P(Inverters, SegmentsLeaveNothingBehind) {
  RandomText random(8);
  check_segments({random.documents(2'000), random.documents(80'000), {}, random.documents(9'000)},
                 english());
}

TEST_P(Inverters, OneWordRepeated) {
  check({repeated("word ", 70'000)});
  check(Texts(5'000, "Internationalization internationalization"));
}

// Enough of them to reach the stream's widest size class.
TEST_P(Inverters, AllWordsDistinct) {
  Texts texts(15);
  for (std::uint32_t i = 0; i < 150'000; ++i) {
    texts[i % texts.size()] += (i % 4 == 0 ? "prefixes" : "") + std::to_string(i) + " ";
  }
  check(texts);
}

TEST_P(Inverters, AnEntryForEveryByte) {
  check({repeated("a\nb\r", 10'000)});
  check(Texts(10'000, "z"));
}

TEST_P(Inverters, PostingListsAroundTheBlockSizes) {
  Texts texts(400);
  for (const std::size_t size : {1, 7, 8, 9, 127, 128, 129, 256, 257}) {
    for (std::size_t i = 0; i < size; ++i) {
      texts[i * 3 / 2] += repeated("list" + std::to_string(size) + " ", 1 + i % 5 * (size % 2));
    }
  }
  for (const std::size_t size : {254, 255, 256, 511, 512}) texts.push_back(repeated("z ", size));
  check(texts);
}

// Soft hyphens make a long spelling of a short term.
TEST_P(Inverters, TokensOfEveryLength) {
  Texts texts;
  for (std::size_t size = 1; size < 1100; size += size < 300 || size > 1000 ? 1 : 97) {
    const std::string stem = repeated("Q", size - 1);
    const std::string hyphens = repeated("\u00AD", (size - 1) / 2);
    texts.push_back(stem + "a " + stem + "b " + stem + "A " + (size % 2 == 0 ? "zz" : "z") +
                    hyphens);
  }
  check(texts);
}

// Tables keep a spelling's first bytes. Each length comes often enough to be kept before the next.
TEST_P(Inverters, SpellingsThatShareAStart) {
  Texts texts;
  for (std::size_t size = 1; size <= 34; ++size) {
    const std::string start(size - 1, 'q');
    texts.push_back(repeated(start + "q ", 330) + start + "r " + start + "qq " + start);
  }
  check_segments({texts, {texts.rbegin(), texts.rend()}}, english());
}

// Lanes, windows and tiles are powers of two, or 62 bytes. Against a period of 127, every byte of
// the sample meets the edge of each, up to a tile of 8 KiB.
TEST_P(Inverters, TokensAcrossEveryEdge) {
  std::string sample =
      "a.b 1,2 c. _d __ e'\r\nf\xE4\xBD é.é g.你好カナ א\"ש' 𐐀\u200D😀h "
      "ก\u0E31ก\u202Fi\u0301:\u0301j";
  sample.resize(127, ' ');
  check({repeated(sample, 8192)});
}

TEST_P(Inverters, EveryTwoByteCharacterAndItsInvalidNeighbours) {
  std::string text;
  for (int first = 0xC1; first <= 0xE0; ++first) {
    for (int second = 0x7F; second <= 0xC0; ++second) {
      const std::string c{static_cast<char>(first), static_cast<char>(second)};
      text.append(c).append(" a").append(c).append(".b 1,").append(c).append(",2 __").append(c);
      text.append(second % 2 + 1, ' ');
    }
  }
  check({text});
  check({text}, {Tokenizer::kWhitespace, false, "", {}});
}

TEST_P(Inverters, FrequenciesOfEverySize) {
  std::vector<std::string> texts;
  for (const int count : {62, 63, 1, 64, 300, 2, 63, 61, 65}) {
    std::string& text = texts.emplace_back();
    for (int i = 0; i < count; ++i) text += i % 50 == 0 ? "rare the often\n" : "often the also\n";
  }
  check(texts);
}

TEST_P(Inverters, StretchesLongerThanATile) {
  Texts texts;
  for (const char* unit : {"x", "_", " ", "\n", "你", "é,", "a.", "ก", "\u0301", "😀", "\x80"}) {
    const std::string stretch = repeated(unit, 20'000 / std::string_view(unit).size());
    texts.insert(texts.end(), {stretch, "b" + stretch + "é", "b." + stretch + "c"});
  }
  check(texts);
}

// WordRules.UnicodesOwnTest shows that the reference gives the file's spans.
TEST_P(Inverters, UnicodesOwnTest) {
  Texts texts;
  for (const WordBreakCase& line : word_break_cases()) texts.push_back(line.text);
  if (texts.empty()) GTEST_SKIP() << "WordBreakTest.txt is not installed";
  check(texts, {Tokenizer::kUnicode, true, "", {}});
}

TEST_P(Inverters, BecomesFullAtEitherLimit) {
  for (const bool distinct : {false, true}) {
    InverterOptions options = inverter_options(english());
    (distinct ? options.max_spellings : options.max_entries) = 2'000;
    const auto inverter = GetParam().make(options);
    std::size_t words = 0;
    while (!inverter->full()) {
      ASSERT_LT(words, 20'000U);
      std::string text;
      for (int i = 0; i < 500; ++i, ++words) text += std::to_string(distinct ? words : 1234) + " ";
      add_all(*inverter, {&text, 1});
    }
    EXPECT_GE(words, 2'000U);
    EXPECT_EQ(inverter->finish().documents.size(), words / 500);
    EXPECT_FALSE(inverter->full());
  }
}

INSTANTIATE_TEST_SUITE_P(, Inverters, testing::ValuesIn(devices()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuidx::test
