// What kernels are written with: launches, shared memory and a few small algorithms.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cuda/runtime.h"
#include "kernels/cuda/scan.h"

namespace gpuidx::GPUIDX_SIMT {

// More dynamic shared memory than this needs an opt-in, which not every GPU grants.
inline constexpr std::uint32_t kMaxSharedBytes = 48U << 10;

struct Grid {
  std::uint32_t blocks;
  std::uint32_t threads;
  std::size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Stream& stream, Grid grid, void (*kernel)(Parameters...),
            Arguments... arguments) {
  if (grid.blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(grid.blocks);
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream.handle();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

// The block's Grid::shared_bytes. Kernels have no other shared memory, so that the emulator can
// bound and poison all of it.
template <class T>
__device__ T* shared_memory() {
#ifdef __CUDACC__
  extern __shared__ __align__(16) unsigned char block_memory[];
  return reinterpret_cast<T*>(block_memory);
#else
  return static_cast<T*>(simt::shared_memory());
#endif
}

// Reads a value that atomics in the same kernel may be changing.
template <class T>
__device__ T load_relaxed(const T& value) {
#ifdef __CUDACC__
  return *static_cast<const volatile T*>(&value);
#else
  return simt::load_relaxed(value);
#endif
}

// Writes a value that other threads of the same kernel may be reading or writing.
template <class T>
__device__ void store_relaxed(T& place, T value) {
#ifdef __CUDACC__
  *static_cast<volatile T*>(&place) = value;
#else
  simt::atomic(&place).store(value, std::memory_order_relaxed);
#endif
}

__host__ __device__ inline std::uint32_t divide_up(std::uint32_t amount, std::uint32_t unit) {
  return (amount + unit - 1) / unit;
}

__device__ inline std::uint32_t thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// `bits` is not 0.
__device__ inline std::uint32_t lowest_bit(std::uint32_t bits) {
  return __ffs(static_cast<int>(bits)) - 1;
}

// The i for which starts[i] <= item < starts[i + 1].
__device__ inline std::uint32_t find_range(ConstNumbers starts, std::uint32_t item) {
  std::uint32_t low = 0;
  std::uint32_t high = starts.size() - 1;
  while (high - low > 1) {
    const std::uint32_t middle = (low + high) / 2;
    if (starts[middle] <= item) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

inline constexpr std::uint32_t kLoopThreads = 256;

template <class Body>
__global__ void loop_kernel(std::uint32_t size, Body body) {
  if (thread_index() < size) body(thread_index());
}

// Calls body(i) for each i below `size`, a thread each.
template <class Body>
void for_each_index(const Stream& stream, std::uint32_t size, Body body) {
  launch(stream, {divide_up(size, kLoopThreads), kLoopThreads}, loop_kernel<Body>, size, body);
}

template <class SizeOf>
__global__ void sizes_kernel(Numbers sizes, SizeOf size_of) {
  const std::uint32_t i = thread_index();
  if (i < sizes.size()) sizes[i] = i + 1 < sizes.size() ? size_of(i) : 0;
}

// Lays `count` things end to end. Gives where each starts and then their total, in `starts`.
template <class SizeOf>
Numbers lay_out(Stream& stream, DeviceArray<std::uint32_t>& starts, std::uint32_t count,
                SizeOf size_of) {
  launch(stream, {divide_up(count + 1, kLoopThreads), kLoopThreads}, sizes_kernel<SizeOf>,
         starts.reset(count + 1), size_of);
  exclusive_sum(stream, starts.span());
  return starts.span();
}

}  // namespace gpuidx::GPUIDX_SIMT
