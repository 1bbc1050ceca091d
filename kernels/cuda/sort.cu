#include <cub/device/device_radix_sort.cuh>

#include "kernels/common/bit_io.h"
#include "kernels/cuda/sort.h"

namespace gpuidx::GPUIDX_SIMT {

Pairs PairSorter::sort(Stream& stream, std::uint32_t largest_key) {
  const std::uint32_t size = keys_.size();
  if (size == 0 || largest_key == 0) return {keys_.span(), values_.span()};

  cub::DoubleBuffer<std::uint32_t> keys(keys_.span().data(), spare_keys_.reset(size).data());
  cub::DoubleBuffer<std::uint32_t> values(values_.span().data(), spare_values_.reset(size).data());
  const auto key_bits = static_cast<int>(bits_needed(largest_key));
  std::size_t bytes = 0;
  const auto run = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, static_cast<int>(size), 0,
                                          key_bits, stream.handle()),
          "sort");
  };
  run(nullptr);
  run(stream.scratch(bytes));
  return {{keys.Current(), size}, {values.Current(), size}};
}

}  // namespace gpuidx::GPUIDX_SIMT
