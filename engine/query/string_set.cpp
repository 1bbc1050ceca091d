#include "engine/query/string_set.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace gpuidx {
namespace {

// Strings are hashed this many at a time, so that their cache misses overlap.
constexpr std::uint32_t kHashedAtOnce = 64;

std::size_t slots_for(std::size_t strings) { return std::bit_ceil(2 * strings); }

}  // namespace

std::uint64_t StringSet::hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::size_t StringSet::table_bytes(std::size_t strings) {
  return sizeof(Slot) * slots_for(strings);
}

StringSet::StringSet(StringList strings) : strings_(std::move(strings)) { fill_slots(size()); }

std::optional<std::uint32_t> StringSet::find(std::string_view text) const {
  const Slot slot = slots_[place_of(text, hash_of(text))];
  return slot == 0 ? std::nullopt : std::optional((slot & mask()) - 1);
}

// `numbers` holds the hashes meanwhile.
void StringSet::find_each(const StringList& texts, std::uint32_t absent,
                          std::span<std::uint32_t> numbers) const {
  numbers = numbers.first(texts.size());
  const auto offset_at_home = [this](Slot hash) {
    return &strings_.offsets[std::max(slots_[hash & mask()] & mask(), 1U) - 1];
  };
  for (std::uint32_t i = 0; i < texts.size(); ++i) numbers[i] = prefetch_home(texts[i]);
  for (const Slot hash : numbers) __builtin_prefetch(offset_at_home(hash));
  for (const Slot hash : numbers) __builtin_prefetch(strings_.bytes.data() + *offset_at_home(hash));
  for (std::uint32_t i = 0; i < texts.size(); ++i) {
    const Slot slot = slots_[place_of(texts[i], numbers[i])];
    numbers[i] = slot == 0 ? absent : (slot & mask()) - 1;
  }
}

std::uint32_t StringSet::add(std::string_view text) {
  if (size() >= slots_.size() / 2) fill_slots(size() + 1);
  const auto hash = static_cast<Slot>(hash_of(text));
  Slot& slot = slots_[place_of(text, hash)];
  if (slot == 0) {
    slot = slot_for(size(), hash);
    strings_.push_back(text);
  }
  return (slot & mask()) - 1;
}

// Returns the text's hash.
inline StringSet::Slot StringSet::prefetch_home(std::string_view text) const {
  const auto hash = static_cast<Slot>(hash_of(text));
  __builtin_prefetch(&slots_[hash & mask()]);
  return hash;
}

// Where the string is, or would go.
inline std::size_t StringSet::place_of(std::string_view text, Slot hash) const {
  for (Slot place = hash & mask();; place = (place + 1) & mask()) {
    const Slot slot = slots_[place];
    const bool has_same_hash = ((slot ^ hash) & ~mask()) == 0;
    if (slot == 0 || (has_same_hash && strings_[(slot & mask()) - 1] == text)) return place;
  }
}

// The strings are distinct, so none need be compared.
void StringSet::fill_slots(std::size_t room) {
  slots_.assign(slots_for(room), 0);
  std::array<Slot, kHashedAtOnce> hashes{};
  for (std::uint32_t first = 0; first < size(); first += kHashedAtOnce) {
    const std::uint32_t count = std::min(kHashedAtOnce, size() - first);
    for (std::uint32_t i = 0; i < count; ++i) hashes[i] = prefetch_home(strings_[first + i]);
    for (std::uint32_t i = 0; i < count; ++i) {
      Slot place = hashes[i] & mask();
      while (slots_[place] != 0) place = (place + 1) & mask();
      slots_[place] = slot_for(first + i, hashes[i]);
    }
  }
}

}  // namespace gpuidx
