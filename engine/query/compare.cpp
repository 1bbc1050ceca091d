#include "engine/query/compare.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/error.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr double kHalfUse = 0.5;

double uses(std::uint64_t count) { return static_cast<double>(count) + kHalfUse; }

double log_odds_of(std::uint64_t count, std::uint64_t tokens) {
  return std::log(uses(count) / uses(tokens - count));
}

Contrast totals_of(const Snapshot& first, const Snapshot& second) {
  require_comparable(first, second);
  return {{0, first.commit().size.tokens}, {0, second.commit().size.tokens}};
}

Contrast with_counts(Contrast totals, std::uint64_t first, std::uint64_t second) {
  totals.first.count = first;
  totals.second.count = second;
  return totals;
}

void offer(TextRanking& ranking, std::string_view text, const Contrast& contrast) {
  ranking.offer(std::abs(contrast.z()), text, contrast.first.count, contrast.second.count);
}

// Calls visit(term, first count, second count) for each term of either index.
template <class Visit>
void for_each_term(const Snapshot& first, const Snapshot& second, Visit visit) {
  MergedTerms a(first.totals(), Access::kScan);
  MergedTerms b(second.totals(), Access::kScan);
  for (bool more_a = a.seek(""), more_b = b.seek(""); more_a || more_b;) {
    const bool in_a = more_a && (!more_b || a.term() <= b.term());
    const bool in_b = more_b && (!more_a || b.term() <= a.term());
    visit(in_a ? a.term() : b.term(), in_a ? a.counts().count : 0, in_b ? b.counts().count : 0);
    if (in_a) more_a = a.next();
    if (in_b) more_b = b.next();
  }
}

}  // namespace

double Contrast::Side::per_million() const {
  return 1e6 * static_cast<double>(count) / static_cast<double>(tokens);
}

double Contrast::log_odds() const {
  return log_odds_of(first.count, first.tokens) - log_odds_of(second.count, second.tokens);
}

double Contrast::z() const {
  const std::uint64_t prior = first.count + second.count;
  const std::uint64_t prior_tokens = first.tokens + second.tokens;
  if (prior == 0) return 0;
  const double difference = log_odds_of(first.count + prior, first.tokens + prior_tokens) -
                            log_odds_of(second.count + prior, second.tokens + prior_tokens);
  return difference / std::sqrt(1 / uses(first.count + prior) + 1 / uses(second.count + prior));
}

void require_comparable(const Snapshot& first, const Snapshot& second) {
  for (const Snapshot* index : {&first, &second}) {
    if (index->commit().size.tokens > 0) continue;
    throw FileError(fmt::format("{}: has no terms to compare", index->folder().string()));
  }
  const AnalyzerSettings& a = first.commit().settings.analyzer;
  const AnalyzerSettings& b = second.commit().settings.analyzer;
  const auto require_same = [&](bool is_same, std::string_view option) {
    if (is_same) return;
    throw FileError(fmt::format(
        "{} and {} differ in {}, so their terms cannot be compared; build one of them again",
        first.folder().string(), second.folder().string(), option));
  };
  require_same(a.tokenizer == b.tokenizer, "--tokenizer");
  require_same(a.keep_case == b.keep_case, "--keep-case");
  require_same(a.stemmer == b.stemmer, "--stem");
  require_same(a.stemmer.empty() || a.stop_words == b.stop_words,
               "--stopwords, which are not stemmed");
}

void compare_terms(const Snapshot& first, const Snapshot& second, std::uint64_t wanted,
                   bool with_stop_words, std::uint64_t memory, const ContrastVisitor& visit) {
  const Contrast totals = totals_of(first, second);
  const Analyzer first_words(first.commit().settings.analyzer);
  const Analyzer second_words(second.commit().settings.analyzer);
  const auto fill = [&](TextRanking& ranking) {
    for_each_term(first, second, [&](std::string_view term, std::uint64_t a, std::uint64_t b) {
      if (!with_stop_words && (first_words.is_stop_word(term) || second_words.is_stop_word(term))) {
        return;
      }
      offer(ranking, term, with_counts(totals, a, b));
    });
  };
  for_each_best(wanted, memory, fill, [&](const RankedText& row) {
    visit(row.text, with_counts(totals, row.first, row.second));
  });
}

QueryComparison::QueryComparison(OpenIndex& first, OpenIndex& second, std::uint64_t wanted,
                                 std::uint64_t memory)
    : totals_(totals_of(first.snapshot(), second.snapshot())),
      first_(first),
      second_(second),
      ranking_(wanted, memory) {}

void QueryComparison::add(std::string_view query) {
  batch_.push_back(query);
  first_.add(query);
  second_.add(query);
  if (first_.full() || second_.full()) count_batch();
}

void QueryComparison::finish(const ContrastVisitor& visit) {
  count_batch();
  for (const RankedText& row : ranking_.best()) {
    visit(row.text, with_counts(totals_, row.first, row.second));
  }
}

void QueryComparison::count_batch() {
  const std::vector<Frequency> a = first_.count();
  const std::vector<Frequency> b = second_.count();
  for (std::size_t i = 0; i < a.size(); ++i) {
    offer(ranking_, batch_[i], with_counts(totals_, a[i].counts.count, b[i].counts.count));
  }
  batch_.clear();
  if (ranking_.was_cut()) {
    throw UsageError("so many rows do not fit in memory; lower -n, or raise --memory");
  }
}

}  // namespace gpuidx
