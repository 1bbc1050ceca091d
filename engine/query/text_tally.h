#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include "engine/query/ranked_terms.h"
#include "engine/query/string_set.h"

namespace gpuidx {

// Exact counts of the texts whose hashes lie in a range. When memory runs out the range is halved,
// and the rest are left to another pass.
class TextTally {
 public:
  TextTally(std::uint64_t memory, std::uint64_t first_hash)
      : memory_(memory), first_hash_(first_hash) {}

  void next_document() { ++document_; }
  void add(std::string_view text);

  // Each thread's tally of one pass holds whole documents. Visits the sums for the range that they
  // all cover, and returns its last hash.
  static std::uint64_t for_each_sum(const std::vector<TextTally>& tallies,
                                    const TermVisitor& visit);

  static constexpr std::uint64_t kLastHash = std::numeric_limits<std::uint64_t>::max();

 private:
  struct Entry {
    TermCounts counts;
    std::uint64_t last_document = 0;
  };

  void halve_range();

  std::uint64_t memory_;
  std::uint64_t first_hash_;
  std::uint64_t last_hash_ = kLastHash;
  std::uint64_t document_ = 1;
  StringSet texts_;
  std::vector<Entry> entries_;
};

// Visits every distinct text that the jobs add, in no order, with its counts. Every job is run once
// for each pass that `memory` makes necessary.
void tally_texts(std::size_t jobs, unsigned threads, std::uint64_t memory,
                 const std::function<void(std::size_t job, TextTally&)>& add_texts,
                 const TermVisitor& visit);

}  // namespace gpuidx
