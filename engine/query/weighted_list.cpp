#include "engine/query/weighted_list.h"

#include <algorithm>
#include <array>
#include <limits>

namespace gpuidx {

WeightedList::WeightedList(std::uint32_t size, std::span<const PackedDocument> documents,
                           std::pmr::memory_resource* memory)
    : blocks_(memory),
      documents_(memory),
      weights_(memory),
      size_(size),
      segment_documents_(documents),
      packed_(memory),
      packed_blocks_(memory) {
  if (size > documents.size()) throw MalformedData();
  blocks_.resize((size + kPostingBlock - 1) / kPostingBlock);
  documents_.resize((size + kGroup - 1) / kGroup * kGroup, std::numeric_limits<DocId>::max());
  weights_.resize(documents_.size());
}

WeightedList::WeightedList(std::string_view packed, std::uint32_t size,
                           std::span<const PackedDocument> documents, const Weigher& weigher,
                           std::pmr::memory_resource* memory)
    : WeightedList(size, documents, memory) {
  packed_.reserve(packed.size() + kBitSlack);
  packed_.append(packed).append(kBitSlack, '\0');
  read_headers(weigher);
}

WeightedList::WeightedList(std::span<const Posting> postings,
                           std::span<const PackedDocument> documents, const Weigher& weigher)
    : WeightedList(static_cast<std::uint32_t>(postings.size()), documents,
                   std::pmr::get_default_resource()) {
  weigher_ = weigher;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    const std::span<const Posting> rest = postings.subspan(block * kPostingBlock);
    fill(block, rest.first(std::min<std::size_t>(rest.size(), kPostingBlock)));
  }
}

void WeightedList::read_headers(const Weigher& weigher) {
  PostingReader reader({packed_.data(), packed_.size() - kBitSlack}, size_);
  weigher_ = weigher;
  best_weights_ = {};
  if (size_ < kShortList) {
    if (reader.next_block()) fill(0, reader.unpack());
    return;
  }
  packed_blocks_.resize(blocks_.size());
  for (std::size_t block = 0; reader.next_block(); ++block) {
    const auto [last_document, largest_frequency, shortest_length] = reader.bounds();
    packed_blocks_[block] = reader.packed();
    blocks_[block] = {last_document, weigher(largest_frequency, shortest_length),
                      reader.packed().size, false};
  }
}

void WeightedList::unpack(std::size_t block) {
  std::array<Posting, kPostingBlock> postings;
  const std::span unpacked(postings.data(), blocks_[block].size);
  packed_blocks_[block].unpack(unpacked.data());
  if (unpacked.back().document != blocks_[block].last_document) throw MalformedData();
  fill(block, unpacked);
}

void WeightedList::fill(std::size_t block, std::span<const Posting> postings) {
  const Weigher weigher = weigher_;
  const std::span<const PackedDocument> segment = segment_documents_;
  DocId* document = &documents_[block * kPostingBlock];
  float* weight = &weights_[block * kPostingBlock];
  DocId least = 0;
  float bound = 0;
  for (const Posting& posting : postings) {
    if (posting.document < least || posting.document >= segment.size()) throw MalformedData();
    least = posting.document + 1;
    *document++ = posting.document;
    *weight = weigher(posting.frequency, segment[posting.document].length);
    if (*weight > best_weights_.back()) note_weight(*weight);
    bound = std::max(bound, *weight++);
  }
  blocks_[block] = {postings.back().document, bound, static_cast<std::uint32_t>(postings.size()),
                    true};
}

void WeightedList::note_weight(float weight) {
  for (float& best : best_weights_) {
    const float smaller = std::min(best, weight);
    best = std::max(best, weight);
    weight = smaller;
  }
}

}  // namespace gpuidx
