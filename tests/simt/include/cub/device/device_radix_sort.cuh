// A plain model of CUB's: a stable pass for each byte of the key, from one buffer to the other.
#pragma once

#include <algorithm>
#include <array>
#include <cub/util_device.cuh>
#include <numeric>
#include <utility>

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* first, T* second) : current(first), alternate(second) {}

  T* Current() const { return current; }

  T* current;
  T* alternate;
};

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, std::size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, int size, int begin_bit, int end_bit,
                               cudaStream_t stream) {
    for (int bit = begin_bit; bit < end_bit; bit += 8) {
      const Key mask = (Key{1} << std::min(8, end_bit - bit)) - 1;
      const cudaError_t status = run_with_scratch(scratch, bytes, size, stream, [=] {
        std::array<int, 257> starts{};
        for (int i = 0; i < size; ++i) ++starts[(keys.current[i] >> bit & mask) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (int i = 0; i < size; ++i) {
          const int to = starts[keys.current[i] >> bit & mask]++;
          keys.alternate[to] = keys.current[i];
          values.alternate[to] = values.current[i];
        }
      });
      if (scratch == nullptr || status != cudaSuccess) return status;
      std::swap(keys.current, keys.alternate);
      std::swap(values.current, values.alternate);
    }
    return cudaSuccess;
  }
};

}  // namespace cub
