// `similar` and `eval`.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>
#include <random>

#include "engine/vectors/neighbours.h"
#include "engine/vectors/test_sets.h"
#include "kernels/cpu/analogy_search.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

class Judging : public testing::Test {
 protected:
  Judging() {
    folder_.write("v",
                  "man 2 0 0\nwoman 0 3 0\nking 3 0 4\nqueen 0 3 4\nKING -1 0 2\nvoid 0 0 0\n");
  }

  std::string pairs(const std::string& text, const std::string& options = "") const {
    folder_.write("p", text);
    return output_of(folder_, "gpuidx eval v --pairs p " + options);
  }

  void expect_failure(const std::string& command, int status, const std::string& message) const {
    const Outcome outcome = shell(folder_, command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Scratch folder_;
};

TEST_F(Judging, SimilarListsOtherWordsByCosine) {
  EXPECT_EQ(output_of(folder_, "gpuidx similar v Queen"),
            "KING\t0.715542\nking\t0.640000\nwoman\t0.600000\nman\t0.000000\nvoid\t0.000000\n");
  EXPECT_EQ(output_of(folder_, "gpuidx similar v king --minus man woman -k 1"),
            "queen\t0.924241\n");
  EXPECT_EQ(output_of(folder_, "gpuidx similar v KING --minus man --minus void -k 0 --json"),
            "[]\n");
  EXPECT_THAT(output_of(folder_, "gpuidx similar - man -k 1 --json <v"),
              HasSubstr(R"({"word": "king", "similarity": 0.6)"));
  expect_failure("gpuidx similar v king --minus prince", 1, "'prince' has no vector");
  expect_failure("gpuidx similar v king --minus king", 1, "add up to zero");
  expect_failure("gpuidx similar v", 2, "WORD");
}

// The cosines are 0, 0.64, 0.6 and 0.6. SciPy gives these correlations.
TEST_F(Judging, PairsReadTheSameHoweverTheyAreSaved) {
  const std::string expected = "p\tspearman\t0.948683\t4\t5\np\tpearson\t0.865563\t4\t5\n";
  for (const char* text : {
           "# note\nman\twoman\t1\nKing\tqueen\t9.5\nman\tking\t5\nwoman\tqueen\t6\nan "
           "ox\tcow\t3\n",
           "man woman 1\nking  queen 9.5\n\nman king 5 \nwoman queen 6\nox cow 3",
           "Word 1,Word 2,Mean\r\nman,woman,1\r\nking,queen,9.5\r\nman,king,5\r\nwoman,queen,6\r\n"
           "\"ox, wild\",cow,3\r\n,,\r\n",
           "\xEF\xBB\xBFMy "
           "test\n\"man\";\"woman\";1\nking;queen;9,5\nman;king;5\nwoman;queen;6\no;c;3",
           ",a,b,pos,mean,sd\n0,man,woman,N,1,7\n1,king,queen,N,9.5,1\n2,man,king,N,5,2\n"
           "3,woman,queen,N,6,9\n4,ox,7,N,3,0\n",
           "1 man woman\n9.5 king queen\n5 man king\n6 woman queen\n3 ox cow\n",
       }) {
    EXPECT_EQ(pairs(text), expected) << text;
  }
  const std::string cased = "man KING 1\nman woman 2\nMan king 3\nman queen 2\n";
  EXPECT_THAT(pairs(cased, "--keep-case"), HasSubstr("spearman\t1.000000\t3\t4"));
  EXPECT_THAT(pairs(cased, "--max-size 3"), HasSubstr("spearman\t0.000000\t3\t4"));
}

TEST_F(Judging, AnalogiesLeaveOutEverySpellingOfTheGivenWords) {
  folder_.write("v", read_file(folder_.path("v")) + "Woman -4 10 8\n");
  folder_.write("q",
                ": royal\nMAN\u00A0king woman Queen\nman king woman prince\n"
                ": other two\r\nman\twoman\tking\tvoid\n\n: unknown\na b c d\n");
  EXPECT_EQ(output_of(folder_, "gpuidx eval v --analogies q --sections"),
            "q\taccuracy:royal\t1.000000\t1\t2\nq\taccuracy:other two\t0.000000\t1\t1\n"
            "q\taccuracy\t0.500000\t2\t4\n");
  EXPECT_EQ(
      output_of(folder_, "echo man king woman queen | gpuidx eval v --analogies - --keep-case"),
      "-\taccuracy\t0.000000\t1\t1\n");
}

TEST_F(Judging, FaultsAreNamed) {
  const auto expect = [&](const std::string& option, const char* text, const char* message) {
    folder_.write("t", text);
    expect_failure("gpuidx eval v " + option + " t", 1, message);
  };
  expect("--pairs", "man king 1\nman woman n/a\nking queen 3\n", "t: line 2: two words");
  expect("--pairs", "man woman NaN\nman king 1\nking queen 3\n", "t: line 1: two words");
  expect("--pairs", "a b mean\nman woman high\nman king 1\nking queen 3\n", "t: line 2: two words");
  expect("--pairs", "man king\n", "no lines of two words and a rating");
  expect("--pairs", "man king 1\nox cow 2\n", "1 of its 2 pairs");
  expect("--analogies", ": s\nman king woman\n", "t: line 2: four words");
  expect("--analogies", "a b c d\n", "lack a word of every question");
  expect_failure("gpuidx eval v", 2, "--pairs or --analogies");
}

// Small whole numbers make the products exact, and ties common.
TEST(AnalogySearch, MatchesAnExhaustiveSearchOnEveryTarget) {
  constexpr std::size_t kDimension = 5;
  std::mt19937 random;
  std::vector<WordId> word_of(301);
  for (WordId row = 0; row < word_of.size(); ++row) word_of[row] = row % 200;
  std::vector<float> rows(word_of.size() * kDimension);
  for (float& value : rows) value = static_cast<float>(random() % 7) - 3;
  std::vector<Analogy> analogies(150);
  std::vector<WordId> expected;
  for (Analogy& analogy : analogies) {
    for (WordId& word : analogy) word = random() % 200;
    const auto [a, b, c] = analogy;
    float best = -1e9;
    expected.emplace_back();
    for (WordId row = 0; row < word_of.size(); ++row) {
      const auto with = [&](WordId other) {
        const float* const values = rows.data() + row * kDimension;
        return std::inner_product(values, values + kDimension, &rows[other * kDimension], 0.0F);
      };
      const float score = with(b) - with(a) + with(c);
      if (score <= best || std::ranges::count(analogy, word_of[row]) > 0) continue;
      best = score;
      expected.back() = word_of[row];
    }
  }
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(solve_analogies({rows.data(), kDimension, word_of}, analogies, 2), expected);
  }
  hwy::SetSupportedTargetsForTest(0);
}

// Some rows are copies, some are zero, and many lie closer together than 16 bits can tell.
WordVectors crowded_vectors(std::uint32_t size, std::uint32_t dimension, std::mt19937& random) {
  std::normal_distribution<float> normal;
  WordVectors vectors(dimension);
  std::vector<float> row(dimension);
  for (std::uint32_t word = 0; word < size; ++word) {
    const float spread = std::array{1.0F, 1e-2F, 1e-3F, 0.0F}[word % 4];
    const float length = word % 50 == 49 ? 0 : std::array{1.0F, 1e30F, 1e-30F}[word % 3];
    for (std::uint32_t i = 0; i < dimension; ++i) {
      row[i] = length * (static_cast<float>(i % 3) - 1.5F + spread * normal(random));
    }
    vectors.add(std::to_string(word), row);
  }
  return vectors;
}

TEST(Neighbours, CoarseRowsAndThreadsChangeNothingOnAnyTarget) {
  const auto pairs_of = [](const std::vector<Neighbour>& found) {
    std::vector<std::pair<double, WordId>> pairs(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) pairs[i] = {-found[i].cosine, found[i].word};
    return pairs;
  };
  std::mt19937 random(1);
  for (const auto& [size, dimension] :
       {std::pair(300U, 1U), {900U, 16U}, {900U, 37U}, {2100U, 1000U}}) {
    const WordVectors vectors = crowded_vectors(size, dimension, random);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const CoarseRows coarse({vectors.row(0).data(), std::size_t{size} * dimension}, dimension, 3);
      for (WordId word = 0; word < 4; ++word) {
        const std::array plus{std::to_string(word + random() % 10 * 4)};
        auto expected = pairs_of(find_neighbours(vectors, plus, {}, size));
        ASSERT_EQ(expected.size(), size - 1);
        ASSERT_TRUE(std::ranges::is_sorted(expected));
        expected.resize(1 + random() % (size - 1));
        ASSERT_EQ(pairs_of(find_neighbours(vectors, plus, {}, expected.size(), 3, &coarse)),
                  expected);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(PublicTests, AreReadWhole) {
  const std::string folder = GPUIDX_TEST_DATA "/vectors/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is missing";
  EXPECT_EQ(read_pairs(folder + "wordsim353.tsv").size(), 353);
  EXPECT_EQ(read_pairs(folder + "simlex999.txt").size(), 999);
  std::size_t questions = 0;
  const auto sections = read_analogies(folder + "questions-words.txt");
  for (const AnalogySection& section : sections) questions += section.questions.size();
  EXPECT_EQ(sections.size(), 14);
  EXPECT_EQ(questions, 19'544);
}

}  // namespace
}  // namespace gpuidx::test
