// For kernels whose warps each work on one thing.
#pragma once

#include "kernels/cuda/kernel.h"

namespace gpuidx::GPUIDX_SIMT {

inline constexpr std::uint32_t kWarpLanes = 32;
inline constexpr unsigned kWholeWarp = ~0U;

__device__ inline std::uint32_t warp_lane() { return threadIdx.x % kWarpLanes; }

struct WarpSums {
  std::uint32_t before;  // of the lower lanes
  std::uint32_t total;
};

__device__ inline WarpSums sum_over_lanes(std::uint32_t value) {
  WarpSums sums{0, value};
#pragma unroll
  for (std::uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
    const std::uint32_t other = __shfl_sync(kWholeWarp, sums.total, warp_lane() ^ distance);
    sums.before += (warp_lane() & distance) != 0 ? other : 0;
    sums.total += other;
  }
  return sums;
}

}  // namespace gpuidx::GPUIDX_SIMT
