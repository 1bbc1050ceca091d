#include "engine/query/ranker.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <utility>

namespace gpuidx {

float safe_floor(const TopHits& top, std::size_t parts) {
  constexpr float kErrorPerPart = 4 * std::numeric_limits<float>::epsilon();
  return top.floor() * (1 - kErrorPerPart * static_cast<float>(parts + 2));
}

void Ranker::rank(const CachedSegment& segment, DocId documents, std::span<RankedList> lists,
                  TopHits& top) {
  for (begin_ = 0; begin_ < documents; begin_ += kWindow) {
    floor_ = safe_floor(top, lists.size());
    const float bound = bound_window(lists);
    if (bound == 0 || bound < floor_) continue;

    // A document that is in none of the leading lists lacks a required word, or scores too little.
    std::size_t leading = 1;
    while (lists[0].role == Role::kOptional && lists[leading - 1].rest > 0 &&
           lists[leading - 1].rest >= floor_) {
      ++leading;
    }
    if (leading == 1) {
      propose_from_one(lists[0]);
    } else {
      propose_from_several(lists.first(leading));
    }
    for (RankedList& ranked : lists.subspan(leading)) probe(ranked);
    for (std::size_t i = 0; i < candidates_; ++i) {
      if (scores_[i] >= top.floor()) top.offer({scores_[i], segment.ref(documents_[i])});
    }
  }
}

// Returns a bound on the window's scores, which is 0 if nothing in it can match.
float Ranker::bound_window(std::span<RankedList> lists) const {
  float sum = 0;
  for (RankedList& ranked : lists | std::views::reverse) {
    const std::span<const WeightedList::Block> blocks = ranked.list->blocks();
    ranked.block = ranked.list->block_of(begin_, ranked.block);
    float weight = 0;
    std::size_t next = ranked.block;
    while (next < blocks.size()) {
      weight = std::max(weight, blocks[next].bound);
      if (blocks[next++].last_document >= begin_ + kWindow - 1) break;
    }
    if (ranked.role == Role::kRequired && next == ranked.block) return 0;
    ranked.end_block = next;
    ranked.bound = ranked.role == Role::kExcluded ? 0 : ranked.boost * weight;
    ranked.rest = sum;
    sum += ranked.bound;
  }
  return sum;
}

// Calls visit(document, score) in the window, but not for blocks with no score of `least_score`.
template <class Visit>
void Ranker::for_each_posting(RankedList& ranked, float least_score, Visit visit) const {
  const float boost = ranked.boost;
  for (std::size_t block = ranked.block; block < ranked.end_block; ++block) {
    if (boost * ranked.list->blocks()[block].bound < least_score) continue;
    const WeightedList::Postings postings = ranked.list->postings(block);
    const bool is_last = block + 1 == ranked.end_block;
    const std::uint32_t end = is_last ? postings.rank(begin_ + kWindow) : postings.size;
    for (std::uint32_t i = block == ranked.block ? postings.rank(begin_) : 0; i < end; ++i) {
      visit(postings.documents[i], boost * postings.weights[i]);
    }
  }
}

void Ranker::propose_from_one(RankedList& ranked) {
  const float least_score = floor_ - ranked.rest;
  std::size_t size = 0;
  for_each_posting(ranked, least_score, [&](DocId document, float score) {
    documents_[size] = document;
    scores_[size] = score;
    size += score >= least_score ? 1 : 0;
  });
  candidates_ = size;
}

// A document in a block that is skipped gets too small a sum, but even its true score is too small.
void Ranker::propose_from_several(std::span<RankedList> lists) {
  if (!std::exchange(are_sums_zero_, false)) {
    sums_.fill(0);
    is_summed_.fill(0);
  }
  const DocId begin = begin_;
  float earlier = 0;
  for (RankedList& ranked : lists) {
    for_each_posting(ranked, floor_ - earlier - ranked.rest, [&](DocId document, float score) {
      const DocId slot = (document - begin) % kWindow;
      sums_[slot] += score;
      is_summed_[slot / kWordBits] |= std::uint64_t{1} << slot % kWordBits;
    });
    earlier += ranked.bound;
  }

  const float least_score = floor_ - lists.back().rest;
  std::size_t size = 0;
  for (DocId word = 0; word < is_summed_.size(); ++word) {
    for (std::uint64_t bits = std::exchange(is_summed_[word], 0); bits != 0; bits &= bits - 1) {
      const DocId slot = word * kWordBits + std::countr_zero(bits);
      const float score = std::exchange(sums_[slot], 0);
      documents_[size] = begin + slot;
      scores_[size] = score;
      size += score >= least_score ? 1 : 0;
    }
  }
  candidates_ = size;
  are_sums_zero_ = true;
}

void Ranker::probe(RankedList& ranked) {
  WeightedList& list = *ranked.list;
  const std::span<const WeightedList::Block> blocks = list.blocks();
  const float boost = ranked.role == Role::kExcluded ? 0 : ranked.boost;
  const float least_score = floor_ - ranked.rest;
  const bool keeps_present = ranked.role != Role::kExcluded;
  const bool keeps_absent = ranked.role != Role::kRequired;
  std::size_t block = ranked.block;
  std::size_t size = 0;
  for (std::size_t i = 0; i < candidates_; ++i) {
    const DocId document = documents_[i];
    block = list.block_of(document, block);
    float weight = 0;
    if (block < blocks.size()) {
      if (scores_[i] + boost * blocks[block].bound < least_score) continue;
      weight = list.weight_of(document, block);
    }
    const float score = scores_[i] + boost * weight;
    documents_[size] = document;
    scores_[size] = score;
    size += static_cast<int>(weight > 0 ? keeps_present : keeps_absent) &
            static_cast<int>(score >= least_score);
  }
  candidates_ = size;
}

}  // namespace gpuidx
