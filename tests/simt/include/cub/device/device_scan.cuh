// A plain model of CUB's.
#pragma once

#include <cub/util_device.cuh>
#include <utility>

namespace cub {

struct DeviceScan {
  template <class T>
  static cudaError_t ExclusiveSum(void* scratch, std::size_t& bytes, const T* in, T* out, int size,
                                  cudaStream_t stream) {
    return run_with_scratch(scratch, bytes, size, stream, [=] {
      T sum = 0;
      for (int i = 0; i < size; ++i) out[i] = std::exchange(sum, sum + in[i]);
    });
  }
};

}  // namespace cub
