#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/query/bm25.h"
#include "engine/query/open_index.h"
#include "engine/query/query.h"
#include "engine/query/top_hits.h"

namespace gpuidx {

struct SearchOptions {
  std::uint64_t hits = 10;
  Bm25 bm25;
};

// The best documents by falling score, then in their order. A phrase counts as one word whose boost
// is the sum of its terms'. Throws UsageError for options out of range, and FileError if the index
// has counts only.
std::vector<Hit> search(OpenIndex& index, const Query& query, const SearchOptions& options = {});

// The same for several queries, with one visit to each segment for them all.
std::vector<std::vector<Hit>> search(OpenIndex& index, std::span<const Query> queries,
                                     const SearchOptions& options = {});

// How many queries' hits, with their names, fit in memory together. Throws as search() does.
std::size_t queries_per_search(OpenIndex& index, const SearchOptions& options);

}  // namespace gpuidx
