#pragma once

#include <cstdint>

#include "kernels/common/host_device.h"

namespace gpuidx {

// SplitMix64's finalizer: one to one, and every bit of the result depends on every bit of `x`.
GPUIDX_HOST_DEVICE constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

// The numbers below `size` in an order that `seed` chooses, with no table: a Feistel network on the
// next power of four, run again until its result is in range.
class Permutation {
 public:
  GPUIDX_HOST_DEVICE Permutation(std::uint64_t size, std::uint64_t seed)
      : size_(size), key_(mix_bits(seed)) {
    while (half_bits_ < 32 && size > std::uint64_t{1} << 2 * half_bits_) ++half_bits_;
  }

  GPUIDX_HOST_DEVICE std::uint64_t operator[](std::uint64_t i) const {
    const std::uint64_t half = (std::uint64_t{1} << half_bits_) - 1;
    do {
      for (std::uint64_t round = 1; round <= kRounds; ++round) {
        const std::uint64_t low = i & half;
        i = low << half_bits_ | ((i >> half_bits_ ^ mix_bits(key_ + (round << 32) + low)) & half);
      }
    } while (i >= size_);
    return i;
  }

 private:
  static constexpr std::uint64_t kRounds = 4;

  std::uint64_t size_;
  std::uint64_t key_;
  std::uint32_t half_bits_ = 1;
};

}  // namespace gpuidx
