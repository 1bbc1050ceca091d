#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/query/frequency.h"
#include "engine/query/text_ranking.h"

namespace gpuidx {

// How a term's or a phrase's use differs between two corpora. Positive means more in the first.
struct Contrast {
  struct Side {
    std::uint64_t count;
    std::uint64_t tokens;  // of the whole corpus

    double per_million() const;
  };

  Side first;
  Side second;

  // With half a use added on each side, so that it is finite.
  double log_odds() const;

  // The z-score of the log-odds, with both corpora together as a Dirichlet prior. It is large only
  // where the difference is both wide and well attested.
  double z() const;
};

using ContrastVisitor = std::function<void(std::string_view text, const Contrast&)>;

// Throws FileError unless the indexes have text and make terms in the same way.
void require_comparable(const Snapshot& first, const Snapshot& second);

// Visits the `wanted` terms of the largest |z|, in that order and then by their bytes.
void compare_terms(const Snapshot& first, const Snapshot& second, std::uint64_t wanted,
                   bool with_stop_words, std::uint64_t memory, const ContrastVisitor& visit);

// The same for words and phrases that are given.
class QueryComparison {
 public:
  QueryComparison(OpenIndex& first, OpenIndex& second, std::uint64_t wanted, std::uint64_t memory);

  // Throws UsageError if the wanted rows outgrow the memory.
  void add(std::string_view query);
  void finish(const ContrastVisitor& visit);

  const QueryCounter& first() const { return first_; }
  const QueryCounter& second() const { return second_; }

 private:
  void count_batch();

  Contrast totals_;
  QueryCounter first_;
  QueryCounter second_;
  StringList batch_;
  TextRanking ranking_;
};

}  // namespace gpuidx
