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
struct SpelledDocuments {
  static constexpr std::size_t kLookAhead = 32;  // numbers readable past the end

  std::span<std::uint32_t> numbers;       // packing overwrites them
  std::span<const std::uint32_t> ends;    // one past each document's last number
  std::span<const std::uint32_t> counts;  // of each number
};

// Counts, inverts and packs a segment on one core, by a counting sort of its postings.
class SegmentPacker {
 public:
  // The view lasts until the next call.
  PackedSegment pack(const SpelledDocuments& documents, const Lexicon& lexicon, bool counts_only);

  // What the passes share. It is kept between segments, so its memory is touched only once.
  struct Work {
    struct Tally {
      std::uint32_t frequency;  // in the document at hand
      std::uint32_t next;       // where the term's next posting goes
    };

    std::vector<PackedTerm> terms;
    std::vector<PackedDocument> documents;
    std::vector<std::uint32_t> lengths;
    HugeArray<TermId> id_of;   // by spelling number
    HugeArray<Tally> tallies;  // by id
    HugeArray<TermId> distinct;
    HugeArray<Posting> lists;  // a stretch for each marker, then for each term in dictionary order
    HugeArray<std::uint8_t> postings;
    HugeArray<std::uint8_t> stream;
  };

 private:
  std::uint64_t count_terms(const SpelledDocuments& documents, const Lexicon& lexicon);
  void rank_terms();

  Work work_;
};

}  // namespace gpuidx
