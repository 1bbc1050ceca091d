#include "kernels/cpu/string_sorter.h"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstring>

namespace gpuidx {
namespace {

constexpr std::size_t kKeyBytes = 8;
constexpr std::size_t kFewItems = 24;  // too few to repay a vector sort's start

std::uint64_t key_at(const StringList& strings, std::uint32_t index, std::size_t depth) {
  const std::size_t begin = strings.offsets[index] + depth;
  const std::size_t size = std::min(strings.offsets[index + 1] - begin, kKeyBytes);
  std::uint64_t bytes = 0;
  if (begin + kKeyBytes <= strings.bytes.size()) {
    std::memcpy(&bytes, strings.bytes.data() + begin, kKeyBytes);
  } else {
    std::memcpy(&bytes, strings.bytes.data() + begin, size);
  }
  return size == 0 ? 0 : __builtin_bswap64(bytes) & (~std::uint64_t{0} << 8 * (kKeyBytes - size));
}

}  // namespace

void StringSorter::sort(const StringList& strings) {
  // Highway's sort aborts on a processor with none of its SIMD targets, as some virtual ones are.
  has_vectors_ = (hwy::SupportedTargets() & ~(HWY_SCALAR | HWY_EMU128)) != 0;
  items_.resize(strings.size());
  for (std::uint32_t i = 0; i < strings.size(); ++i) items_[i].index = i;
  sort_from(strings, items_, 0);
}

// The items' strings agree on their first `depth` bytes.
void StringSorter::sort_from(const StringList& strings, std::span<Item> items, std::size_t depth) {
  for (Item& item : items) item.key = key_at(strings, item.index, depth);
  if (items.size() <= kFewItems || !has_vectors_) {
    std::ranges::sort(items, {}, &Item::key);
  } else {
    static_assert(sizeof(Item) == sizeof(hwy::uint128_t));
    thread_local const hwy::Sorter sorter;
    sorter(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size(), hwy::SortAscending());
  }
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    const std::uint64_t key = items[begin].key;
    while (end < items.size() && items[end].key == key) ++end;
    const bool may_go_on = (key & 0xFF) != 0;
    if (end - begin > 1 && may_go_on) {
      sort_from(strings, items.subspan(begin, end - begin), depth + kKeyBytes);
    }
  }
}

}  // namespace gpuidx
