#pragma once

#include "kernels/cuda/pair_windows.h"
#include "kernels/cuda/sort.h"

namespace gpuidx::GPUIDX_SIMT {

// Counts the rows of rare words by listing their pairs, sorting them and summing equal ones.
class SparseRows {
 public:
  // The cells last until the next call.
  DeviceSpan<const Cell> count(Stream& stream, const BandWindows& windows);

 private:
  DeviceArray<std::uint32_t> starts_;
  DeviceArray<Cell> pairs_;
  PairSorter by_column_;
  PairSorter by_row_;
  DeviceArray<Cell> cells_;
};

}  // namespace gpuidx::GPUIDX_SIMT
