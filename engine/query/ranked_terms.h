#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "storage/snapshot.h"
#include "storage/term_table.h"

namespace gpuidx {

// Which terms make up a vocabulary.
struct TermFilter {
  std::uint64_t min_count = 1;
  std::uint64_t min_documents = 1;
  std::uint64_t max_size = std::numeric_limits<std::uint64_t>::max();
  bool with_stop_words = false;
  std::string prefix;  // folded as the index's terms are, but not stemmed
  std::function<bool(std::string_view)> accepts;  // a last test, if there is one
};

using TermVisitor = std::function<void(std::string_view term, const TermCounts& counts)>;

// Visits the chosen terms by falling count, then by their bytes, within `memory` bytes. It needs no
// disk: a vocabulary too large for that takes further passes over the totals.
void for_each_ranked_term(const Snapshot& index, const TermFilter& filter, std::uint64_t memory,
                          const TermVisitor& visit);

// The count of distinct terms, stop words included.
std::uint64_t count_terms(const Snapshot& index);

}  // namespace gpuidx
