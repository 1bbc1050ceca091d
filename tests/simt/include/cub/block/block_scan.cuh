// A plain model of CUB's. As there, no barrier comes last: to reuse the storage at once is a race.
#pragma once

#include <cuda_runtime.h>

namespace cub {

template <class T, unsigned kThreads>
class BlockScan {
 public:
  struct TempStorage {
    T sums[kThreads + 1];
  };

  explicit BlockScan(TempStorage& storage) : sums_(storage.sums) {}

  void ExclusiveSum(T input, T& output, T& total) {
    if (blockDim.x != kThreads) simt::fault("BlockScan is for another size of block");
    sums_[threadIdx.x + 1] = input;
    __syncthreads();
    if (threadIdx.x == 0) {
      sums_[0] = 0;
      for (unsigned i = 0; i < kThreads; ++i) sums_[i + 1] += sums_[i];
    }
    __syncthreads();
    output = sums_[threadIdx.x];
    total = sums_[kThreads];
  }

 private:
  T* sums_;
};

}  // namespace cub
