#include "kernels/cpu/string_sorter.h"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>

#include "kernels/common/short_strings.h"

namespace gpuidx {
namespace {

constexpr std::size_t kKeyBytes = 8;
constexpr std::size_t kFewItems = 24;  // too few to repay a vector sort's start

}  // namespace

void StringSorter::sort(const char* text, std::span<const StringPlace> places) {
  // Highway's sort aborts on a processor with none of its SIMD targets, as some virtual ones are.
  has_vectors_ = (hwy::SupportedTargets() & ~(HWY_SCALAR | HWY_EMU128)) != 0;
  text_ = text;
  places_ = places;
  items_.resize(places.size());
  for (std::uint32_t i = 0; i < places.size(); ++i) items_[i] = {i, 0, 0};
  sort_from(items_, 0);
}

// The items' strings agree on their first `depth` bytes.
void StringSorter::sort_from(std::span<Item> items, std::size_t depth) {
  for (Item& item : items) {
    const auto [begin, size] = places_[item.index];
    item.key = prefix_of(text_ + begin + depth, size - depth) >> 64;
  }
  if (items.size() <= kFewItems || !has_vectors_) {
    std::ranges::sort(items, {}, &Item::key);
  } else {
    static_assert(sizeof(Item) == sizeof(hwy::uint128_t));
    thread_local const hwy::Sorter sorter;
    sorter(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size(), hwy::SortAscending());
  }
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    const std::uint64_t key = items[begin].key;
    for (end = begin + 1; end < items.size() && items[end].key == key;) ++end;
    if (end - begin == 1) continue;
    const bool may_go_on = (key & 0xFF) != 0;
    if (may_go_on) {
      sort_from(items.subspan(begin, end - begin), depth + kKeyBytes);
    } else {
      for (Item& item : items.subspan(begin + 1, end - begin - 1)) item.is_repeat = 1;
    }
  }
}

}  // namespace gpuidx
