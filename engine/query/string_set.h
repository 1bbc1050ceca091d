#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/common/string_list.h"

namespace gpuidx {

// Distinct strings, numbered from 0 as they arrive. They may take up to 4 GiB.
class StringSet {
 public:
  // The most that a string takes beside twice its bytes, while the arrays grow.
  static constexpr std::size_t kBytesPerString = 32;

  static std::uint64_t hash_of(std::string_view text);

  // What the hash table takes for so many strings.
  static std::size_t table_bytes(std::size_t strings);

  StringSet() = default;

  // Quicker than adding them one by one. They must be distinct.
  explicit StringSet(StringList strings);

  std::uint32_t size() const { return strings_.size(); }
  std::string_view operator[](std::uint32_t number) const { return strings_[number]; }
  const StringList& strings() const { return strings_; }
  std::size_t bytes() const { return 2 * strings_.bytes.size() + kBytesPerString * size(); }

  std::optional<std::uint32_t> find(std::string_view text) const;

  // Gives each text's number, or `absent`. With a few dozen texts, their cache misses overlap.
  void find_each(const StringList& texts, std::uint32_t absent,
                 std::span<std::uint32_t> numbers) const;

  // The string's number, which is the old size() if it is new.
  std::uint32_t add(std::string_view text);

 private:
  // A slot is 0 if it is empty. Otherwise the bits of mask() hold a string's number + 1, and the
  // rest are those of its hash, which spare most comparisons. At most half of the slots are full.
  using Slot = std::uint32_t;

  Slot mask() const { return slots_.size() - 1; }
  Slot slot_for(std::uint32_t number, Slot hash) const { return (hash & ~mask()) | (number + 1); }
  Slot prefetch_home(std::string_view text) const;
  std::size_t place_of(std::string_view text, Slot hash) const;
  void fill_slots(std::size_t room);

  StringList strings_;
  std::vector<Slot> slots_{0};
};

}  // namespace gpuidx
