#include "engine/query/string_set.h"

#include <xxhash.h>

#include <utility>

namespace gpuidx {

std::uint64_t StringSet::hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::optional<std::uint32_t> StringSet::find(std::string_view text) const {
  const std::uint32_t number = slots_[slot_of(text, hash_of(text))].number;
  return number == kEmpty ? std::nullopt : std::optional(number);
}

std::uint32_t StringSet::add(std::string_view text) {
  if (size() >= slots_.size() / 2) grow();
  const auto hash = static_cast<std::uint32_t>(hash_of(text));
  Slot& slot = slots_[slot_of(text, hash)];
  if (slot.number == kEmpty) {
    slot = {hash, size()};
    strings_.push_back(text);
  }
  return slot.number;
}

// Where the string is, or would go.
std::size_t StringSet::slot_of(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    const Slot slot = slots_[place];
    if (slot.number == kEmpty || (slot.hash == hash && strings_[slot.number] == text)) return place;
  }
}

void StringSet::grow() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.number != kEmpty) slots_[slot_of(strings_[slot.number], slot.hash)] = slot;
  }
}

}  // namespace gpuidx
