#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/string_list.h"

namespace gpuidx {

// Orders strings by their bytes, eight at a time. They must not hold NUL.
class StringSorter {
 public:
  // Calls visit(index, string) for each string, in order.
  template <class Visit>
  void for_each_sorted(const StringList& strings, Visit&& visit) {
    constexpr std::size_t kAhead = 8;
    sort(strings);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (i + 2 * kAhead < items_.size()) {
        __builtin_prefetch(&strings.offsets[items_[i + 2 * kAhead].index]);
        __builtin_prefetch(strings[items_[i + kAhead].index].data());
      }
      visit(items_[i].index, strings[items_[i].index]);
    }
  }

 private:
  struct alignas(16) Item {
    std::uint32_t index;
    std::uint64_t key;  // eight of the string's bytes, the first on top
  };

  void sort(const StringList& strings);
  void sort_from(const StringList& strings, std::span<Item> items, std::size_t depth);

  std::vector<Item> items_;
  bool has_vectors_ = false;
};

}  // namespace gpuidx
