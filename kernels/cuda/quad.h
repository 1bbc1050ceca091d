// For kernels in which a warp takes a row of floats, and each lane loads or adds to four at once.
#pragma once

#include "kernels/cuda/warp.h"

namespace gpuidx::GPUIDX_SIMT {

struct alignas(16) Quad {
  static constexpr std::uint32_t kFloats = 4;

  float x, y, z, w;

  __device__ void add_multiple(float factor, const Quad& other) {
    x += factor * other.x;
    y += factor * other.y;
    z += factor * other.z;
    w += factor * other.w;
  }
};

__device__ inline Quad operator*(const Quad& a, const Quad& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

__device__ inline Quad operator*(float factor, const Quad& a) {
  return Quad{factor, factor, factor, factor} * a;
}

__device__ inline float add_dot(float sum, const Quad& a, const Quad& b) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Reads past the multiprocessor's cache, which other multiprocessors' atomics do not reach.
__device__ inline Quad load_relaxed(const Quad& quad) {
#ifdef __CUDA_ARCH__
  const float4 value = __ldcg(reinterpret_cast<const float4*>(&quad));
  return {value.x, value.y, value.z, value.w};
#else
  return {load_relaxed(quad.x), load_relaxed(quad.y), load_relaxed(quad.z), load_relaxed(quad.w)};
#endif
}

// Each float is added atomically. Gives the values before.
__device__ inline Quad add_atomically(Quad& quad, const Quad& change) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const float4 old =
      atomicAdd(reinterpret_cast<float4*>(&quad), float4{change.x, change.y, change.z, change.w});
  return {old.x, old.y, old.z, old.w};
#else
  return {atomicAdd(&quad.x, change.x), atomicAdd(&quad.y, change.y), atomicAdd(&quad.z, change.z),
          atomicAdd(&quad.w, change.w)};
#endif
}

}  // namespace gpuidx::GPUIDX_SIMT
