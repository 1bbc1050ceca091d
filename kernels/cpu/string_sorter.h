#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace gpuidx {

struct StringPlace {
  std::uint32_t begin;
  std::uint32_t size;
};

// Orders strings by their bytes, eight at a time. They must not hold NUL.
class StringSorter {
 public:
  // `text` has slack after every string. Both must last until for_each() is done.
  void sort(const char* text, std::span<const StringPlace> places);

  // Calls visit(index, string, is_repeat) for each string, in order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    constexpr std::size_t kAhead = 12;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (i + 2 * kAhead < items_.size()) {
        __builtin_prefetch(&places_[items_[i + 2 * kAhead].index]);
        __builtin_prefetch(text_ + places_[items_[i + kAhead].index].begin);
      }
      const auto [begin, size] = places_[items_[i].index];
      visit(items_[i].index, std::string_view(text_ + begin, size), items_[i].is_repeat != 0);
    }
  }

 private:
  struct alignas(16) Item {
    std::uint32_t index;
    std::uint32_t is_repeat;  // of the string before it
    std::uint64_t key;        // eight of the string's bytes, the first on top
  };

  void sort_from(std::span<Item> items, std::size_t depth);

  const char* text_ = nullptr;
  std::span<const StringPlace> places_;
  std::vector<Item> items_;
  bool has_vectors_ = false;
};

}  // namespace gpuidx
