// A document's score is the sum, over the query's words, of boost * weight:
//
//   boost    (k1 + 1) * ln(1 + (N - df + 0.5) / (df + 0.5))
//   weight   tf / (tf + k1 * (1 - b + b * length / mean length))
#pragma once

#include <cmath>
#include <cstdint>

#include "storage/commit.h"

namespace gpuidx {

struct Bm25 {
  double k1 = 1.2;
  double b = 0.75;

  double boost(const CorpusSize& corpus, std::uint64_t documents) const {
    const auto holding = static_cast<double>(documents);
    const auto lacking = static_cast<double>(corpus.documents - documents);
    return (k1 + 1) * std::log1p((lacking + 0.5) / (holding + 0.5));
  }
};

// Gives weights in (0, 1] that rise with the frequency and fall with the length.
class Weigher {
 public:
  Weigher() = default;
  Weigher(const Bm25& bm25, const CorpusSize& corpus)
      : base_(static_cast<float>(bm25.k1 * (1 - bm25.b))) {
    if (corpus.length == 0) return;
    const double mean = static_cast<double>(corpus.length) / static_cast<double>(corpus.documents);
    per_word_ = static_cast<float>(bm25.k1 * bm25.b / mean);
  }

  float operator()(std::uint32_t frequency, std::uint32_t length) const {
    const auto times = static_cast<float>(frequency);
    return times / (times + (base_ + per_word_ * static_cast<float>(length)));
  }

  bool operator==(const Weigher&) const = default;

 private:
  float base_ = 0;
  float per_word_ = 0;
};

}  // namespace gpuidx
