// Block-max MaxScore over one segment, a window of documents at a time.
//
// In each window the lists' block bounds say which lists could lift a document into the top hits.
// Those lists propose candidates, and the others are only probed, for the candidates that still
// have a chance. A score is always summed in the order of the lists, so neither pruning nor the
// segments change a bit of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/query/cached_segment.h"
#include "engine/query/query.h"
#include "engine/query/top_hits.h"

namespace gpuidx {

struct RankedList {
  WeightedList* list;
  ClauseRole role;
  float boost;

  // The ranker's own, for the window at hand.
  std::size_t block = 0;  // the first that reaches it
  std::size_t end_block = 0;
  float bound = 0;  // on what this list adds to a score
  float rest = 0;   // on what the later lists add
};

// A bound under this cannot reach the top hits, however a sum of so many parts is rounded.
float safe_floor(const TopHits& top, std::size_t parts);

// Working space for one thread.
class Ranker {
 public:
  // The lists are in the order of their roles, and the first is not excluded.
  void rank(const CachedSegment& segment, DocId documents, std::span<RankedList> lists,
            TopHits& top);

 private:
  static constexpr DocId kWindow = 2048;
  static constexpr DocId kWordBits = 64;
  // A probe takes about as long as spreading this many postings over the window.
  static constexpr std::size_t kPostingsPerProbe = 10;

  float bound_window(std::span<RankedList> lists) const;
  template <class Visit>
  void for_each_posting(RankedList& ranked, float least_score, Visit visit) const;
  void propose_from_one(RankedList& ranked);
  void propose_from_several(std::span<RankedList> lists);
  template <class ScoreOf>
  void sift(const RankedList& ranked, ScoreOf score_of);
  void probe(RankedList& ranked);
  void clear_sums();

  DocId begin_;
  float floor_;
  std::size_t candidates_;
  std::array<DocId, kWindow + 1> documents_;
  std::array<float, kWindow + 1> scores_;
  std::array<float, kWindow> sums_;
  std::array<std::uint64_t, kWindow / kWordBits> is_summed_;
  bool are_sums_zero_ = false;
};

}  // namespace gpuidx
