#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "kernels/common/stream_codec.h"
#include "kernels/common/string_list.h"

namespace gpuidx {

struct PackedTerm {
  TermId id;
  std::uint32_t count;
  std::uint32_t documents;
  std::uint32_t posting_bytes;  // 0 for a stop word

  bool operator==(const PackedTerm&) const = default;
};

struct PackedDocument {
  std::uint32_t entries;  // in its token stream: terms, gaps and line ends
  std::uint32_t length;   // its terms that are not stop words
  std::uint32_t stream_bytes;

  bool operator==(const PackedDocument&) const = default;
};

// A view of inverted documents, ready to store. Every device gives the same bytes.
struct PackedSegment {
  const StringList* dictionary = nullptr;     // the terms, in order of their bytes
  std::span<const PackedTerm> terms;          // in that order
  std::span<const std::uint8_t> postings;     // each term's list, in that order: posting_codec.h
  std::span<const PackedDocument> documents;  // in the order they were added
  std::span<const std::uint8_t> stream;       // each document's entries: stream_codec.h
  std::uint64_t dropped = 0;                  // tokens that left a gap
};

inline bool same_bytes(const PackedSegment& a, const PackedSegment& b) {
  using std::ranges::equal;
  return *a.dictionary == *b.dictionary && equal(a.terms, b.terms) &&
         equal(a.postings, b.postings) && equal(a.documents, b.documents) &&
         equal(a.stream, b.stream) && a.dropped == b.dropped;
}

}  // namespace gpuidx
