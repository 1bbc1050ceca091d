#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/bm25.h"
#include "kernels/common/packed_segment.h"
#include "kernels/common/posting_reader.h"

namespace gpuidx {

// The documents of a segment that hold a term or a phrase, with their BM25 weights, in blocks.
//
// A block is unpacked when it is first needed. Until then its bound comes from the largest
// frequency and the shortest length that it stores; afterwards the bound is its largest weight.
class WeightedList {
 public:
  // Postings are searched this many at a time, and padded to a multiple of it.
  static constexpr std::uint32_t kGroup = 16;

  struct Block {
    DocId last_document;
    float bound;  // no weight in the block is larger, but for rounding
    std::uint32_t size;
    bool is_unpacked;
  };

  struct Postings {
    const DocId* documents;
    const float* weights;
    std::uint32_t size;

    // How many of the documents come before `document`.
    std::uint32_t rank(DocId document) const;
  };

  // A term's list, as posting_codec.h packs it. `documents` must outlive this.
  WeightedList(std::string_view packed, std::uint32_t size,
               std::span<const PackedDocument> documents, const Weigher& weigher,
               std::pmr::memory_resource* memory);

  // A phrase's list, which cannot be weighed again.
  WeightedList(std::span<const Posting> postings, std::span<const PackedDocument> documents,
               const Weigher& weigher);

  WeightedList(const WeightedList&) = delete;
  WeightedList& operator=(const WeightedList&) = delete;

  void weigh(const Weigher& weigher) {
    if (weigher != weigher_) read_headers(weigher);
  }

  std::uint32_t size() const { return size_; }
  std::span<const Block> blocks() const { return blocks_; }

  // A weight that at least `count` of the documents are known to reach, which may be 0.
  float reached_by(std::size_t count) const {
    return count <= best_weights_.size() ? best_weights_[count - 1] : 0;
  }

  Postings postings(std::size_t block) {
    if (!blocks_[block].is_unpacked) unpack(block);
    const std::size_t first = block * kPostingBlock;
    return {&documents_[first], &weights_[first], blocks_[block].size};
  }

  // The first block, from `block` on, that does not end before `document`.
  std::size_t block_of(DocId document, std::size_t block) const {
    while (block < blocks_.size() && blocks_[block].last_document < document) ++block;
    return block;
  }

  // 0 if the document is not there. `block` is its block_of(), and is not past the end.
  float weight_of(DocId document, std::size_t block) {
    const Postings there = postings(block);
    const std::uint32_t rank = there.rank(document);
    return there.weights[rank] * static_cast<float>(there.documents[rank] == document);
  }

 private:
  WeightedList(std::uint32_t size, std::span<const PackedDocument> documents,
               std::pmr::memory_resource* memory);
  void read_headers(const Weigher& weigher);
  void unpack(std::size_t block);
  void fill(std::size_t block, std::span<const Posting> postings);
  void note_weight(float weight);

  Weigher weigher_;
  std::pmr::vector<Block> blocks_;
  std::pmr::vector<DocId> documents_;
  std::pmr::vector<float> weights_;
  std::uint32_t size_;
  std::array<float, 10> best_weights_{};  // of the unpacked blocks, falling
  std::span<const PackedDocument> segment_documents_;
  std::pmr::string packed_;
  std::pmr::vector<PackedPostings> packed_blocks_;  // views of packed_
};

// Counting beats bisecting here: no step waits for another's load, and the second is one of SIMD.
inline std::uint32_t WeightedList::Postings::rank(DocId document) const {
  std::uint32_t first = 0;
  for (std::uint32_t end = kGroup; end < size; end += kGroup) {
    first += documents[end - 1] < document ? kGroup : 0;
  }
  const DocId* const group = documents + first;
  std::uint32_t before = 0;
  for (std::uint32_t i = 0; i < kGroup; ++i) before += group[i] < document ? 1 : 0;
  return first + before;
}

}  // namespace gpuidx
