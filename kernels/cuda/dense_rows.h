#pragma once

#include "kernels/cuda/pair_windows.h"

namespace gpuidx::GPUIDX_SIMT {

// Counts the rows of frequent words, which have more pairs than columns, in a dense array.
class DenseRows {
 public:
  // The cells last until the next call.
  DeviceSpan<const Cell> count(Stream& stream, const BandWindows& windows);

 private:
  DeviceArray<PairSum> sums_;
  DeviceArray<std::uint32_t> places_;
  DeviceArray<Cell> cells_;
};

}  // namespace gpuidx::GPUIDX_SIMT
