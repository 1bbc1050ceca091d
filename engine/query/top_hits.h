#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "engine/query/document_ref.h"

namespace gpuidx {

struct Hit {
  float score;
  DocumentRef document;

  bool operator==(const Hit&) const = default;
};

inline std::vector<DocumentRef> documents_of(std::span<const Hit> hits) {
  std::vector<DocumentRef> documents(hits.size());
  std::ranges::transform(hits, documents.begin(), &Hit::document);
  return documents;
}

// The best hits so far. Of two with the same score, the earlier document is the better.
class TopHits {
 public:
  // `wanted` is not 0.
  explicit TopHits(std::size_t wanted) : wanted_(wanted) {}

  // A hit that scores less has no chance.
  float floor() const { return floor_; }

  std::size_t wanted() const { return wanted_; }

  // Says that as many hits as are wanted, each of at least this score, are still to be offered.
  void expect(float score) { floor_ = std::max(floor_, score); }

  void offer(const Hit& hit) {
    if (heap_.size() == wanted_) {
      if (!IsBetter()(hit, heap_.front())) return;
      std::ranges::pop_heap(heap_, IsBetter());
      heap_.pop_back();
    }
    heap_.push_back(hit);
    std::ranges::push_heap(heap_, IsBetter());
    if (heap_.size() == wanted_) floor_ = std::max(floor_, heap_.front().score);
  }

  // The best first.
  std::vector<Hit> take() {
    std::ranges::sort_heap(heap_, IsBetter());
    return std::move(heap_);
  }

 private:
  struct IsBetter {
    bool operator()(const Hit& a, const Hit& b) const {
      return a.score != b.score ? a.score > b.score : a.document < b.document;
    }
  };

  std::size_t wanted_;
  float floor_ = 0;
  std::vector<Hit> heap_;  // the worst on top
};

}  // namespace gpuidx
