#include <cub/device/device_merge_sort.cuh>

#include "bench/kernels/merge_sort.h"

namespace gpuidx::bench {

void merge_sort(GPUIDX_SIMT::Stream& stream, const GPUIDX_SIMT::Pairs& pairs) {
  std::size_t bytes = 0;
  const auto run = [&](void* scratch) {
    GPUIDX_SIMT::check(cub::DeviceMergeSort::StableSortPairs(scratch, bytes, pairs.keys.data(),
                                                             pairs.values.data(), pairs.keys.size(),
                                                             cuda::std::less<>(), stream.handle()),
                       "sort");
  };
  run(nullptr);
  run(stream.scratch(bytes));
}

}  // namespace gpuidx::bench
