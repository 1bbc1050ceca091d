#include "engine/query/ranker.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::uint32_t kGroup = WeightedList::kGroup;

// A list's best weights promise hits, unless another list can rule their documents out.
void expect_hits(std::span<const RankedList> lists, TopHits& top) {
  if (lists.back().role == ClauseRole::kExcluded) return;
  if (lists.size() > 1 && lists[1].role == ClauseRole::kRequired) return;
  for (const RankedList& ranked : lists) {
    top.expect(ranked.boost * ranked.list->reached_by(top.wanted()));
    if (ranked.role == ClauseRole::kRequired) return;
  }
}

// The processor follows on from there by itself.
void prefetch_first_blocks(const RankedList& ranked) {
  const std::size_t end = std::min(ranked.block + 2, ranked.end_block);
  for (std::size_t block = ranked.block; block < end; ++block) {
    if (!ranked.list->blocks()[block].is_unpacked) continue;
    const WeightedList::Postings postings = ranked.list->postings(block);
    for (std::uint32_t i = 0; i < postings.size; i += kGroup) {
      __builtin_prefetch(postings.documents + i);
      __builtin_prefetch(postings.weights + i);
    }
  }
}

bool group_reaches(const float* weights, float boost, float least_score) {
  std::uint32_t reaching = 0;
  for (std::uint32_t i = 0; i < kGroup; ++i) reaching += boost * weights[i] >= least_score ? 1 : 0;
  return reaching > 0;
}

}  // namespace

float safe_floor(const TopHits& top, std::size_t parts) {
  constexpr float kErrorPerPart = 4 * std::numeric_limits<float>::epsilon();
  return top.floor() * (1 - kErrorPerPart * static_cast<float>(parts + 2));
}

void Ranker::rank(const CachedSegment& segment, DocId documents, std::span<RankedList> lists,
                  TopHits& top) {
  expect_hits(lists, top);
  for (begin_ = 0; begin_ < documents; begin_ += kWindow) {
    floor_ = safe_floor(top, lists.size());
    const float bound = bound_window(lists);
    if (bound == 0 || bound < floor_) continue;

    for (const RankedList& ranked : lists) prefetch_first_blocks(ranked);

    // A document that is in none of the leading lists lacks a required word, or scores too little.
    std::size_t leading = 1;
    while (lists[0].role == ClauseRole::kOptional && lists[leading - 1].rest > 0 &&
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
    if (ranked.role == ClauseRole::kRequired && next == ranked.block) return 0;
    ranked.end_block = next;
    ranked.bound = ranked.role == ClauseRole::kExcluded ? 0 : ranked.boost * weight;
    ranked.rest = sum;
    sum += ranked.bound;
  }
  return sum;
}

// Calls visit(document, score) in the window, but not for groups with no score of `least_score`.
template <class Visit>
void Ranker::for_each_posting(RankedList& ranked, float least_score, Visit visit) const {
  const float boost = ranked.boost;
  for (std::size_t block = ranked.block; block < ranked.end_block; ++block) {
    if (boost * ranked.list->blocks()[block].bound < least_score) continue;
    const WeightedList::Postings postings = ranked.list->postings(block);
    const bool is_inside = ranked.list->blocks()[block].last_document < begin_ + kWindow;
    const std::uint32_t end = is_inside ? postings.size : postings.rank(begin_ + kWindow);
    for (std::uint32_t i = block == ranked.block ? postings.rank(begin_) : 0; i < end;) {
      const std::uint32_t group = i / kGroup * kGroup;
      const std::uint32_t group_end = std::min(group + kGroup, end);
      if (least_score > 0 && !group_reaches(postings.weights + group, boost, least_score)) {
        i = group_end;
      }
      for (; i < group_end; ++i) visit(postings.documents[i], boost * postings.weights[i]);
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

// A document in a group that is skipped gets too small a sum, but even its true score is too small.
void Ranker::propose_from_several(std::span<RankedList> lists) {
  clear_sums();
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

// score_of(document, score so far) is what the list adds, or 0 if it lacks the document.
template <class ScoreOf>
void Ranker::sift(const RankedList& ranked, ScoreOf score_of) {
  const float least_score = floor_ - ranked.rest;
  const unsigned keeps_present = ranked.role != ClauseRole::kExcluded ? 1 : 0;
  const unsigned keeps_absent = ranked.role != ClauseRole::kRequired ? 1 : 0;
  const std::size_t candidates = candidates_;
  std::size_t size = 0;
  for (std::size_t i = 0; i < candidates; ++i) {
    const float added = score_of(documents_[i], scores_[i]);
    const float score = scores_[i] + added;
    const unsigned is_present = added > 0 ? 1 : 0;
    documents_[size] = documents_[i];
    scores_[size] = score;
    size += ((is_present & keeps_present) | (~is_present & keeps_absent)) &
            (score >= least_score ? 1 : 0);
  }
  candidates_ = size;
}

void Ranker::probe(RankedList& ranked) {
  const DocId begin = begin_;
  if (candidates_ * kPostingsPerProbe > (ranked.end_block - ranked.block) * kPostingBlock) {
    clear_sums();
    for_each_posting(ranked, 0, [&](DocId document, float score) {
      sums_[(document - begin) % kWindow] = score;
    });
    sift(ranked, [&](DocId document, float) { return sums_[(document - begin) % kWindow]; });
    return;
  }
  // A candidate that the block's bound cannot save goes, whatever is added to it.
  WeightedList& list = *ranked.list;
  const std::span<const WeightedList::Block> blocks = list.blocks();
  const float boost = ranked.boost;
  const float least_score = floor_ - ranked.rest;
  std::size_t block = ranked.block;
  sift(ranked, [&](DocId document, float score) {
    block = list.block_of(document, block);
    const bool matters =
        block < blocks.size() && score + boost * blocks[block].bound >= least_score;
    return matters ? boost * list.weight_of(document, block) : 0;
  });
}

// The caller says when it has left them zero again.
void Ranker::clear_sums() {
  if (std::exchange(are_sums_zero_, false)) return;
  sums_.fill(0);
  is_summed_.fill(0);
}

}  // namespace gpuidx
