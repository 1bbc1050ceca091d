#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "kernels/common/word_id.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// The directions of some rows, in 16 bits a value. A pass over them takes half the memory traffic
// of one over the floats, and rules out nearly every row that is not near a given direction.
class CoarseRows {
 public:
  static constexpr double kAnyCosine = -2;

  // Returns the cosine below which later rows are of no interest.
  using Visit = std::function<double(WordId row)>;

  // The rows lie back to back, and are finite. One of zeros has a cosine of 0 with everything.
  CoarseRows(std::span<const float> rows, std::size_t dimension, unsigned threads);

  // Visits those of the rows [first, end) that may be of interest, in order. Any thread may call
  // it.
  void sift(std::span<const float> direction, WordId first, WordId end, const Visit& visit) const;

 private:
  std::size_t dimension_;
  HugeArray<std::int16_t> values_;  // back to back, and then room for a vector's load
};

}  // namespace gpuidx
