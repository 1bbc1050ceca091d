// The CUDA language, for grids and blocks of one dimension. There is no __shared__: kernels use
// shared_memory() from kernels/cuda/kernel.h.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tests/simt/emulator.h"

#define __global__
#define __device__
#define __host__

struct dim3 {
  dim3(unsigned size = 1) : x(size) {}

  unsigned x;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

namespace simt {

inline constexpr unsigned kMaxThreads = 1024;

template <class T>
std::atomic_ref<T> atomic(T* address) {
  maybe_switch();
  return std::atomic_ref<T>(*address);
}

template <class T>
T load_relaxed(const T& value) {
  return atomic(const_cast<T*>(&value)).load(std::memory_order_relaxed);
}

inline const std::uint64_t* exchange(unsigned mask, std::uint64_t value, bool orders_memory) {
  if (mask != ~0U) fault("only whole warps are emulated");
  return exchange_in_warp(value, orders_memory);
}

}  // namespace simt

inline unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
inline float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
inline float __fdividef(float a, float b) { return a / b; }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline void __syncthreads(unsigned line = __builtin_LINE()) { simt::wait_for_block(line); }
inline void __syncwarp(unsigned mask = ~0U) { simt::exchange(mask, 0, true); }

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  const std::uint64_t* votes = simt::exchange(mask, vote ? 1 : 0, false);
  unsigned ballot = 0;
  for (unsigned lane = 0; lane < 32; ++lane) ballot |= votes[lane] << lane;
  return ballot;
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned lane) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  std::memcpy(&value, &simt::exchange(mask, bits, false)[lane % 32], sizeof value);
  return value;
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return simt::atomic(address).fetch_add(value, std::memory_order_relaxed);
}

template <class T>
T atomicSub(T* address, std::type_identity_t<T> value) {
  return simt::atomic(address).fetch_sub(value, std::memory_order_relaxed);
}

template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
  return simt::atomic(address).fetch_or(value, std::memory_order_relaxed);
}

template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return simt::atomic(address).exchange(value, std::memory_order_relaxed);
}

template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  const std::atomic_ref<T> stored = simt::atomic(address);
  T old = stored.load(std::memory_order_relaxed);
  if (value < old) stored.store(value, std::memory_order_relaxed);  // fibers switch only above
  return old;
}

template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  simt::atomic(address).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
