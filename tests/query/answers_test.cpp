// The library's answers against brute force, whatever the segments, the memory and the threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "engine/query/compare.h"
#include "engine/query/frequency.h"
#include "engine/query/profile.h"
#include "engine/query/search.h"
#include "engine/query/top_ngrams.h"
#include "tests/query/sample.h"

namespace gpuidx::test {
namespace {

constexpr std::uint64_t kAmpleMemory = 256 << 20;
constexpr std::uint64_t kScantMemory = 400 << 10;

const Sample& sample() { return Sample::large(); }

OpenIndex open(const std::string& folder, std::uint64_t memory, unsigned threads = 1) {
  return {Snapshot(folder), {.device = Device::kCpu, .threads = threads}, memory};
}

std::size_t length_of(const Words& words) {
  return std::ranges::count_if(words,
                               [](auto& w) { return !w.empty() && !Sample::is_stop_word(w); });
}

std::vector<std::size_t> numbers_of(OpenIndex& index, std::span<const DocumentRef> documents) {
  std::vector<std::size_t> numbers;
  for (const std::string& name : index.names(documents))
    numbers.push_back(std::stoul(name.substr(1)));
  return numbers;
}

using Ranking = std::vector<std::pair<float, std::size_t>>;  // score and document

Ranking ranking_of(OpenIndex& index, const std::vector<Hit>& hits) {
  const std::vector<std::size_t> numbers = numbers_of(index, documents_of(hits));
  Ranking ranking;
  for (std::size_t i = 0; i < hits.size(); ++i) ranking.emplace_back(hits[i].score, numbers[i]);
  return ranking;
}

Query random_query(std::mt19937& random) {
  Query query;
  const std::size_t clauses = 1 + random() % (random() % 8 == 0 ? 14 : 3);
  while (query.clauses.size() < clauses) {
    Clause clause{ClauseRole::kOptional,
                  sample().phrase(random, random() % 4 == 0 ? 2 + random() % 2 : 1)};
    if (clause.terms.size() == 1 && Sample::is_stop_word(clause.terms[0])) continue;
    if (random() % 30 == 0) clause.terms[0] = "absent";
    if (random() % 5 == 0) clause.role = ClauseRole::kRequired;
    if (random() % 7 == 0 && !query.clauses.empty()) clause.role = ClauseRole::kExcluded;
    query.clauses.push_back(clause);
  }
  return query;
}

// The textbook formula, for each document that matches.
std::map<std::size_t, double> exhaustive_scores(const Query& query, double k1, double b) {
  static const std::map<std::string, Occurrences> kTerms = sample().ngrams(1, true);
  static const std::vector<double> kLengths = [] {
    std::vector<double> lengths;
    for (const Words& words : sample().documents) lengths.push_back(length_of(words));
    return lengths;
  }();
  const double n = kLengths.size();
  const double mean_length = std::reduce(kLengths.begin(), kLengths.end()) / n;
  std::map<std::size_t, double> scores;
  for (std::size_t document = 0; document < kLengths.size(); ++document) {
    double score = 0;
    bool is_allowed = true;
    for (const auto& [role, terms] : query.clauses) {
      const double tf = sample().times_in(document, terms);
      if (role == (tf > 0 ? ClauseRole::kExcluded : ClauseRole::kRequired)) is_allowed = false;
      if (tf == 0) continue;
      for (const std::string& term : terms) {
        const double df = kTerms.at(term).documents.size();
        score += std::log(1 + (n - df + 0.5) / (df + 0.5)) * tf * (k1 + 1) /
                 (tf + k1 * (1 - b + b * kLengths[document] / mean_length));
      }
    }
    if (is_allowed && score > 0) scores[document] = score;
  }
  return scores;
}

constexpr std::array<Bm25, 5> kParameters{{{1.2, 0.75}, {0.9, 0.4}, {0, 0.5}, {2, 0}, {30, 1}}};

TEST(Search, WithoutPruningGivesTheTextbookScores) {
  OpenIndex index = open(sample().indexes[2], kAmpleMemory);
  std::mt19937 random(1);
  std::size_t matches = 0;
  for (int trial = 0; trial < 80; ++trial) {
    SCOPED_TRACE(trial);
    const Query query = random_query(random);
    const Bm25 bm25 = kParameters[trial % kParameters.size()];
    const std::map<std::size_t, double> expected = exhaustive_scores(query, bm25.k1, bm25.b);
    const Ranking all = ranking_of(index, search(index, query, {100'000, bm25}));
    ASSERT_EQ(all.size(), expected.size());
    for (const auto& [score, document] : all)
      ASSERT_NEAR(score, expected.at(document), score * 1e-5);
    ASSERT_TRUE(std::ranges::is_sorted(all, {},
                                       [](auto hit) { return std::pair(-hit.first, hit.second); }));
    matches += all.size();
  }
  EXPECT_GT(matches, 50'000U);
}

TEST(Search, PrunedEqualsExhaustiveBitForBitOnAnySegments) {
  OpenIndex whole = open(sample().indexes[0], kAmpleMemory);
  std::mt19937 random(2);
  std::vector<Query> queries(300);
  for (Query& query : queries) query = random_query(random);
  for (std::size_t i = 0; i < queries.size(); i += 5) {
    queries[i].clauses = {{ClauseRole::kOptional, sample().phrase(random, 2)}};
  }
  std::vector<std::unique_ptr<OpenIndex>> indexes;
  for (const std::string& folder : sample().indexes) {
    for (const std::uint64_t memory : {kAmpleMemory, kScantMemory}) {
      indexes.emplace_back(new OpenIndex(open(folder, memory)));
    }
  }
  for (std::size_t trial = 0; trial < queries.size(); ++trial) {
    SCOPED_TRACE(trial);
    const SearchOptions options{1 + random() % (trial % 3 == 0 ? 150 : 10),
                                kParameters[trial / 10 % kParameters.size()]};
    Ranking expected = ranking_of(whole, search(whole, queries[trial], {100'000, options.bm25}));
    expected.resize(std::min(expected.size(), options.hits));
    for (const auto& index : indexes) {
      ASSERT_EQ(ranking_of(*index, search(*index, queries[trial], options)), expected);
    }
  }

  OpenIndex shared = open(sample().indexes[2], kAmpleMemory, 3);
  const std::vector<std::vector<Hit>> together = search(shared, queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    ASSERT_EQ(ranking_of(shared, together[i]), ranking_of(whole, search(whole, queries[i]))) << i;
  }
}

bool has_positions(OpenIndex& index) {
  bool has = false;
  index.visit(0, [&](CachedSegment& segment) { has = segment.has(Cache::kPositions); });
  return has;
}

TEST(Frequencies, EqualBruteForceByEveryMethod) {
  std::mt19937 random(3);
  std::vector<Words> phrases{
      {"the", "the"}, Words(120, "w1"), {"w1", "w1"}, {"of"}, {"w0", "absent"}};
  while (phrases.size() < 400) phrases.push_back(sample().phrase(random, 1 + random() % 6));
  std::vector<std::string> queries;
  std::vector<Occurrences> expected;
  for (const Words& phrase : phrases) {
    queries.push_back(joined(phrase));
    expected.push_back(sample().find(phrase));
  }
  for (const std::string& nothing : {std::string("..."), "w0 " + std::string(300, 'x')}) {
    queries.push_back(nothing);
    expected.emplace_back();
  }

  for (const auto& [folder, memory, method] : {std::tuple(0, kAmpleMemory, CountMethod::kLookUp),
                                               {2, kAmpleMemory, CountMethod::kLookUp},
                                               {2, kScantMemory, CountMethod::kLookUp},
                                               {0, kAmpleMemory, CountMethod::kScan},
                                               {1, kScantMemory, CountMethod::kScan},
                                               {2, kAmpleMemory, CountMethod::kScan}}) {
    SCOPED_TRACE(testing::Message() << folder << ' ' << memory << ' ' << static_cast<int>(method));
    OpenIndex index = open(sample().indexes[folder], memory, 3);
    const std::vector<Frequency> found = frequencies(index, queries, {true, method});
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      std::vector<std::size_t> documents = expected[i].documents;
      ASSERT_EQ(found[i].counts, (TermCounts{expected[i].count, documents.size()})) << queries[i];
      documents.resize(std::min<std::size_t>(documents.size(), 3));
      ASSERT_EQ(numbers_of(index, found[i].examples.documents()), documents) << queries[i];
    }
    EXPECT_EQ(has_positions(index), memory == kAmpleMemory && method == CountMethod::kLookUp);
  }
}

TEST(Frequencies, OneQueryInvertsNothingButManyDo) {
  OpenIndex index = open(sample().indexes[2], kAmpleMemory, 3);
  const Occurrences expected = sample().find({"the", "the"});
  const double cold_time = index.time_to_find({"the", "the"});
  for (int asked = 0; asked < 20; ++asked) {
    const std::vector<Frequency> found = frequencies(index, std::vector<std::string>{"the the"});
    EXPECT_EQ(found[0].counts, (TermCounts{expected.count, expected.documents.size()}));
    EXPECT_TRUE(asked > 0 || index.time_to_find({"the", "the"}) == cold_time);
  }
  EXPECT_TRUE(has_positions(index));
  EXPECT_LT(index.time_to_find({"the", "the"}), cold_time);
}

TEST(Frequencies, ALongListTakesOnePassAndAFewPhrasesNone) {
  OpenIndex index = open(sample().indexes[1], kAmpleMemory);
  QueryCounter counter(index);
  counter.add("w4000 w3000");
  counter.add("w2000 the w1000");
  counter.count();
  EXPECT_EQ(counter.passes(), 0U);
  std::mt19937 random(4);
  for (int i = 0; i < 2000; ++i) counter.add(joined(sample().phrase(random, 3)));
  counter.count();
  EXPECT_EQ(counter.passes(), 1U);
}

using Rows = std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t>>;

TEST(TopNgrams, EqualBruteForce) {
  struct Case {
    std::size_t n;
    std::uint64_t wanted;
    bool with_stop_words;
    const char* prefix;
    std::size_t folder;
    std::uint64_t memory;
  };
  for (const Case& test : {Case{2, 20, false, "", 0, kAmpleMemory},
                           {2, 1200, true, "", 1, 2 * kScantMemory},
                           {3, 1'000'000, false, "", 2, kAmpleMemory},
                           {3, 40, true, "w3 w", 2, kScantMemory},
                           {4, 40, true, "w1", 1, kAmpleMemory},
                           {6, 300, false, "w2", 1, kScantMemory},
                           {6, 3000, true, "", 2, 8 * kScantMemory},
                           {20, 30, true, "", 2, 40 * kScantMemory}}) {
    Rows expected;
    for (const auto& [text, found] : sample().ngrams(test.n, test.with_stop_words)) {
      if (text.starts_with(test.prefix))
        expected.emplace_back(text, found.count, found.documents.size());
    }
    std::ranges::stable_sort(expected, std::greater(), [](auto& row) { return std::get<1>(row); });
    expected.resize(std::min(expected.size(), test.wanted));
    ASSERT_GE(expected.size(), 20U);

    TermFilter filter;
    filter.max_size = test.wanted;
    filter.with_stop_words = test.with_stop_words;
    filter.prefix = test.prefix;
    Rows rows;
    for_each_top_ngram(Snapshot(sample().indexes[test.folder]), test.n, filter, test.memory, 3,
                       [&](std::string_view text, const TermCounts& counts) {
                         rows.emplace_back(text, counts.count, counts.documents);
                       });
    EXPECT_TRUE(rows == expected) << test.n << "-grams, " << test.wanted << " of them";
  }
}

TEST(Compare, ListsEveryTermOnceWhateverTheMemory) {
  Rows expected;
  for (const auto& [term, found] : sample().ngrams(1, false)) {
    expected.emplace_back(term, found.count, found.count);
  }
  Rows rows;
  compare_terms(Snapshot(sample().indexes[0]), Snapshot(sample().indexes[2]), 1'000'000, false,
                kScantMemory / 8, [&](std::string_view term, const Contrast& contrast) {
                  rows.emplace_back(term, contrast.first.count, contrast.second.count);
                  EXPECT_EQ(contrast.z(), 0);
                });
  EXPECT_TRUE(rows == expected);
}

TEST(Profile, EqualsBruteForce) {
  const CorpusProfile profile = make_profile(Snapshot(sample().indexes[2]), {});
  Histogram lengths;
  std::set<std::string> seen;
  std::vector<Growth> growth{{}};
  for (const Words& words : sample().documents) {
    ++lengths[length_of(words)];
    for (const std::string& word : words) {
      if (!word.empty() && !Sample::is_stop_word(word)) seen.insert(word);
    }
    growth.push_back({growth.size(), growth.back().words + length_of(words), seen.size()});
  }
  EXPECT_EQ(profile.documents_by_length, lengths);
  ASSERT_EQ(profile.growth.size(), 200U);
  for (const Growth& step : profile.growth) EXPECT_EQ(step, growth.at(step.documents));
  EXPECT_EQ(profile.growth.back(), growth.back());

  Histogram counts;
  for (const auto& [term, found] : sample().ngrams(1, true)) ++counts[found.count];
  EXPECT_EQ(profile.terms_by_count, counts);
}

TEST(Profile, FindsHosts) {
  EXPECT_EQ(host_of("HTTPS://me:a@b@WWW.Example.org:8080/a//b?c@d"), "www.example.org");
  EXPECT_EQ(host_of("//example.org#x"), "example.org");
  EXPECT_EQ(host_of("http://[::1]:80/"), "[::1]");
  for (const char* url : {"", "file:///a/b", "a/b//c", "urn:x"}) EXPECT_EQ(host_of(url), "") << url;
}

}  // namespace
}  // namespace gpuidx::test
