#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/common/string_list.h"

namespace gpuidx {

// Distinct strings, numbered from 0 as they arrive. They may take up to 4 GiB.
class StringSet {
 public:
  // The most that a string takes beside twice its bytes, while the arrays grow.
  static constexpr std::size_t kBytesPerString = 56;

  static std::uint64_t hash_of(std::string_view text);

  std::uint32_t size() const { return strings_.size(); }
  std::string_view operator[](std::uint32_t number) const { return strings_[number]; }
  std::size_t bytes() const { return 2 * strings_.bytes.size() + kBytesPerString * size(); }

  std::optional<std::uint32_t> find(std::string_view text) const;

  // The string's number, which is the old size() if it is new.
  std::uint32_t add(std::string_view text);

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = kEmpty;
  };

  static constexpr std::uint32_t kEmpty = ~0U;

  std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
  void grow();

  StringList strings_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace gpuidx
