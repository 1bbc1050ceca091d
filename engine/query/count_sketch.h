#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Counts things by their hashes alone, in a byte each, so that a count bounds that of each thing
// that shares it. Any number of threads may add, and then read.
class CountSketch {
 public:
  // It stands for any count from there up.
  static constexpr std::uint8_t kLargest = std::numeric_limits<std::uint8_t>::max();

  explicit CountSketch(std::uint64_t bytes)
      : size_(std::clamp<std::uint64_t>(bytes, 1, std::uint64_t{1} << 32)), counts_(size_) {}

  // How many things it can take, so that very few of the rare ones seem to reach `count`.
  double room_for(double count) const {
    const double others = std::clamp<double>(count, 2, kLargest) - 1;
    return static_cast<double>(size_) * std::min(others * others / 32, others / 6);
  }

  void add(std::uint32_t hash) {
    const std::atomic_ref count(counts_[place_of(hash)]);
    std::uint8_t seen = 0;
    while (seen != kLargest && !count.compare_exchange_weak(seen, seen + 1)) {
    }
  }

  std::uint8_t bound(std::uint32_t hash) const { return counts_[place_of(hash)]; }

 private:
  std::size_t place_of(std::uint32_t hash) const { return hash * size_ >> 32; }

  std::uint64_t size_;
  HugeArray<std::uint8_t> counts_;
};

}  // namespace gpuidx
