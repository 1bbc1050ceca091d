#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Numbers 64-bit hashes from 0, in order of first appearance. It works on many at a time, so that
// their cache misses overlap.
class KeyTable {
 public:
  static constexpr std::uint32_t kAbsent = ~0U;

  explicit KeyTable(std::size_t expected_size = 0);

  // The most that a table of this size takes, unless it is growing: then it is half as much again.
  static std::uint64_t bytes_for(std::size_t size);

  std::uint32_t size() const { return size_; }

  // Both write a number for each key.
  void add(std::span<const std::uint64_t> keys, std::uint32_t* numbers);
  void find(std::span<const std::uint64_t> keys, std::uint32_t* numbers) const;

  // By number.
  std::vector<std::uint64_t> keys() const;

 private:
  struct Slot {
    std::uint64_t key;
    std::uint32_t rank;  // its number plus one; 0 in an empty slot
  };

  template <class Visit>
  void for_each_slot(std::span<const std::uint64_t> keys, Visit visit) const;
  void grow();

  unsigned bits_;
  HugeArray<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace gpuidx
