#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/packed_segment.h"
#include "kernels/common/posting_codec.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/inverter.h"

namespace gpuidx {

// A segment's documents as spelling numbers (spelling_table.h), with a line end for each CR or LF.
// There are fewer than kMaxTermId of them.
struct SpelledDocuments {
  HugeArray<std::uint32_t>& numbers;    // packing works in their memory, and its result lies there
  std::span<const std::uint32_t> ends;  // one past each document's last number
  std::span<const std::uint32_t> counts;  // of each number
};

// Counts, inverts and packs a segment on one core, by a counting sort of its postings.
class SegmentPacker {
 public:
  // The view lasts until the next call, or until the numbers change.
  PackedSegment pack(const SpelledDocuments& documents, const Lexicon& lexicon, bool counts_only);

  // What the passes share. It is kept between segments, so its memory is touched only once.
  struct Work {
    struct Tally {
      static constexpr std::uint32_t kUnlisted = 1U << 31;  // a marker or a stop word

      std::uint32_t frequency;  // in the document at hand
      std::uint32_t documents;  // plus kUnlisted
    };

    struct LargeFrequency {
      TermId id;
      DocId document;
      std::uint32_t frequency;

      auto operator<=>(const LargeFrequency&) const = default;
    };

    std::vector<PackedTerm> terms;
    std::vector<PackedDocument> documents;
    std::vector<std::uint32_t> lengths;
    std::vector<std::uint32_t> listed;  // how many postings each document has
    std::vector<LargeFrequency> large_frequencies;
    HugeArray<TermId> id_of;   // by spelling number
    HugeArray<Tally> tallies;  // by id
    HugeArray<TermId> distinct;
    HugeArray<Posting> list;
    HugeArray<std::uint8_t> stream;
  };

 private:
  std::uint64_t count_terms(const SpelledDocuments& documents, const Lexicon& lexicon);
  void rank_terms();

  Work work_;
};

}  // namespace gpuidx
