#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "engine/language/rate_schedule.h"
#include "engine/language/stream_feed.h"
#include "engine/language/word_strata.h"
#include "kernels/common/permutation.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

TEST(NetworkRules, ExpIsCloseWithinItsBoundsAndKeepsNaN) {
  for (int step = -3000; step <= 3000; ++step) {
    const float x = static_cast<float>(step) / 100;
    ASSERT_NEAR(bounded_exp(x) / std::exp(double{x}), 1, 2e-6) << x;
  }
  EXPECT_EQ(bounded_exp(-1e30F), bounded_exp(-30));
  EXPECT_EQ(squash(1e30F), 1);
  EXPECT_TRUE(std::isnan(bounded_exp(std::nanf(""))));
}

TEST(NetworkRules, DropoutDropsItsShareAndKeepsTheMean) {
  const Dropout dropout(0.3F, 12345);
  double zeros = 0;
  double sum = 0;
  double both_zero = 0;
  for (std::uint32_t row = 0; row < 400; ++row) {
    for (std::uint32_t column = 0; column < 250; ++column) {
      sum += dropout(row, column);
      zeros += dropout(row, column) == 0;
      both_zero += dropout(row, column) + dropout(row + 1, column) == 0;
    }
  }
  EXPECT_NEAR(zeros / 1e5, 0.3, 0.01);
  EXPECT_NEAR(both_zero / 1e5, 0.09, 0.01);
  EXPECT_NEAR(sum / 1e5, 1, 0.01);
}

TEST(WordStrata, CoverTheVocabularyAndDrawEvenly) {
  std::vector<std::uint64_t> counts{0, 500};
  for (int rank = 1; rank <= 300; ++rank) counts.push_back(3000 / rank);
  for (const std::uint32_t most : {4, 50, 301, 302, 1000}) {
    const WordStrata strata(counts, most);
    ASSERT_EQ(strata.size(), std::min<std::size_t>(most, counts.size()));
    EXPECT_EQ(strata.is_full(), most >= counts.size());
    constexpr int kDraws = 4000;
    std::vector<int> drawn(counts.size());
    for (int draw = 0; draw < kDraws; ++draw) {
      for (std::uint32_t i = 0; i < strata.size(); ++i) ++drawn.at(strata.draw(i, mix_bits(draw)));
    }
    for (WordId word = 0; word < counts.size(); ++word) {
      const double expected = 1.0 * kDraws / strata.words_in(strata.stratum_of(word));
      ASSERT_NEAR(drawn[word], expected, 5 * std::sqrt(expected)) << word << " of " << most;
    }
  }
  EXPECT_EQ(WordStrata(counts, 50).words_in(kFirstWord), 1);
}

TEST(RateSchedule, HalvesAtEachSetbackAndStallsAfterThree) {
  RateSchedule schedule;
  EXPECT_LT(schedule.next_share(0), 0.1);
  schedule.updates = 1000;
  EXPECT_TRUE(schedule.end_epoch(200));
  EXPECT_EQ(schedule.next_share(0.25), 0.75);
  EXPECT_FALSE(schedule.end_epoch(200));
  EXPECT_EQ(schedule.next_share(0.5), 0.25);
  EXPECT_TRUE(schedule.end_epoch(150));
  for (int setback = 0; setback < 3; ++setback) {
    EXPECT_FALSE(schedule.has_stalled());
    EXPECT_FALSE(schedule.end_epoch(160));
  }
  EXPECT_TRUE(schedule.has_stalled());
  EXPECT_EQ(schedule.best_epoch, 3);
}

// Each line is "the N rare", where N cycles and `rare` is a word of its own.
TEST(StreamFeed, AnEpochPredictsEachTokenFromTheOneBefore) {
  const Scratch folder;
  output_of(folder,
            "seq 3000 | awk '{ print \"the\", $1 % 3, \"x\" $1 }' | gpuidx build - -o index");
  const Snapshot index(folder.path("index"));
  TermFilter filter;
  filter.min_count = 2;
  filter.with_stop_words = true;
  const Vocabulary vocabulary(index, filter, 1 << 24);
  const Corpus corpus(index, vocabulary, Boundary::kLine, folder.path(), 1 << 24,
                      vocabulary.size());
  StreamFeed feed(corpus, vocabulary.size(), {7, 5}, 1);
  ASSERT_GT(feed.epoch_rounds(), 3);

  std::map<std::pair<WordId, WordId>, std::uint64_t> pairs;
  std::uint64_t entries = 0;
  std::uint64_t rows = 0;
  for (std::uint64_t round = feed.epoch_rounds(); round < 2 * feed.epoch_rounds(); ++round) {
    entries += feed.load(round);
    rows += feed.rows();
    std::vector<WordId> last;
    for (std::uint32_t number = 0; number < feed.windows(); ++number) {
      const TextWindow& window = feed.window(number);
      ASSERT_LE(window.steps(), 5);
      for (std::uint32_t row = 0; row < window.rows(); ++row) {
        if (last.size() >= 7) {
          ASSERT_EQ(window.inputs[row], last[last.size() - 7]);
        }
        last.push_back(window.targets[row]);
        ++pairs[{window.inputs[row], window.targets[row]}];
      }
    }
  }
  EXPECT_EQ(entries, 12000);
  EXPECT_LT(rows - entries, 7 * feed.epoch_rounds());
  EXPECT_EQ(pairs.size(), 8);
  EXPECT_NEAR((pairs[{kSentenceEnd, kFirstWord}]), 3000, 2 * feed.epoch_rounds());
  EXPECT_NEAR((pairs[{kUnknownWord, kSentenceEnd}]), 3000, 2 * feed.epoch_rounds());
}

}  // namespace
}  // namespace gpuidx::test
