#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cpu/huge_array.h"
#include "storage/segment_reader.h"

namespace gpuidx {

// Where each term of a segment occurs: its token stream, inverted in memory. A position counts
// terms and gaps from the segment's start, and one is left unused after each document.
class Positions {
 public:
  explicit Positions(SegmentReader& segment);

  static std::uint64_t bytes_for(const SegmentHeader& header);

  std::span<const std::uint32_t> of(TermId id) const {
    return {positions_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

  // The documents that hold the phrase, each with how often.
  std::vector<Posting> find(std::span<const TermId> phrase);

 private:
  static constexpr std::uint32_t kStrideBits = 8;

  std::vector<Posting> gather(std::span<const std::uint32_t> matches) const;

  std::vector<std::uint32_t> starts_;  // of each id's positions, then of the end
  HugeArray<std::uint32_t> positions_;
  std::vector<std::uint32_t> document_ends_;
  std::vector<DocId> document_at_;  // for every 2^kStrideBits-th position
  std::vector<std::uint32_t> matches_;
};

}  // namespace gpuidx
