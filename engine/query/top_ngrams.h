#pragma once

#include <cstdint>

#include "engine/query/ranked_terms.h"

namespace gpuidx {

inline constexpr std::uint64_t kLongestRankedNgram = 100;

// Visits the filter's max_size most frequent runs of `n` terms, by falling count and then by their
// bytes, within `memory` bytes. Their counts are those of the phrases. Of the filter it heeds only
// that, with_stop_words and prefix. Throws FileError if the index has counts only.
void for_each_top_ngram(const Snapshot& index, std::uint64_t n, TermFilter filter,
                        std::uint64_t memory, unsigned threads, const TermVisitor& visit);

}  // namespace gpuidx
