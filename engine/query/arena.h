#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory_resource>
#include <vector>

#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Memory that is freed only all at once. What is allocated together lies together, and on huge
// pages once there is enough of it: a warm query's time is mostly cache and TLB misses.
class Arena final : public std::pmr::memory_resource {
 public:
  // Beside its own size.
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kFirstChunk = 4096;  // which spares a few rare terms a system call
  static constexpr std::size_t kSmallestChunk = std::size_t{64} << 10;
  static constexpr std::size_t kLargestChunk = std::size_t{8} << 20;

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    std::size_t begin = (used_ + alignment - 1) & ~(alignment - 1);
    if (begin + size > chunk_size_) {
      chunk_size_ =
          std::bit_ceil(std::max(size, std::clamp(bytes_ / 2, kSmallestChunk, kLargestChunk)));
      chunks_.emplace_back(chunk_size_);
      bytes_ += chunk_size_;
      begin = 0;
    }
    used_ = begin + size;
    return (chunks_.empty() ? first_.data() : chunks_.back().data()) + begin;
  }

  void do_deallocate(void* /*memory*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::vector<HugeArray<std::byte>> chunks_;
  std::size_t chunk_size_ = kFirstChunk;  // of the last
  std::size_t used_ = 0;                  // of that
  std::size_t bytes_ = 0;
  alignas(std::max_align_t) std::array<std::byte, kFirstChunk> first_;
};

}  // namespace gpuidx
