#include "kernels/cpu/spelling_table.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <span>

namespace gpuidx {
namespace {

constexpr std::uint32_t kKeyBytes = 24;
constexpr std::uint64_t kLongMark = ~std::uint64_t{0};
constexpr std::array<std::uint64_t, 3> kOverlongKey = {kLongMark, 0, 0};
constexpr std::size_t kFirstSlots = std::size_t{1} << 12;
constexpr std::size_t kCheapSlots = std::size_t{1} << 18;  // up to here the table grows fourfold

// From byte kKeyBytes - n on, this is a mask that keeps n bytes.
constexpr auto kKeepBytes = [] {
  std::array<std::uint8_t, std::size_t{2} * kKeyBytes> bytes{};
  for (std::size_t i = 0; i < kKeyBytes; ++i) bytes[i] = 0xFF;
  return bytes;
}();

std::uint64_t load_word(const std::uint8_t* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

std::uint64_t fold_product(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

template <class Key>
bool same_key(const Key& a, const Key& b) {
  return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
}

std::string_view spelling_at(const TokenGroup& tokens, std::uint32_t i) {
  return {reinterpret_cast<const char*>(tokens.text) + tokens.begins[i],
          tokens.ends[i] - tokens.begins[i]};
}

}  // namespace

SpellingTable::SpellingTable(std::size_t usual_size)
    : usual_size_(usual_size), hasher_{{}, kFirstSlots - 1}, slots_(kFirstSlots) {
  std::random_device random;
  std::uniform_int_distribution<std::uint64_t> any_word;
  hasher_.seed = {any_word(random), any_word(random)};
  place_markers();
}

void SpellingTable::look_up(const TokenGroup& tokens, std::uint32_t* numbers) {
  while (is_crowded()) grow();

  // Each step is a short loop of its own, which keeps more tokens in flight.
  const std::uint32_t count = tokens.size;
  std::array<Key, TokenGroup::kCapacity> keys;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t size = tokens.ends[i] - tokens.begins[i];
    if (size <= kKeyBytes) [[likely]] {
      const std::uint8_t* at = tokens.text + tokens.begins[i];
      const std::uint8_t* keep = kKeepBytes.data() + kKeyBytes - size;
      keys[i] = {load_word(at) & load_word(keep), load_word(at + 8) & load_word(keep + 8),
                 load_word(at + 16) & load_word(keep + 16)};
    } else {
      keys[i] = long_key(spelling_at(tokens, i));
    }
  }

  // A slot is fetched a little before it is needed, so that probing hides the wait for it.
  constexpr std::uint32_t kAhead = 32;
  const Hasher hasher = hasher_;  // a copy, which no store can be taken to change
  Slot* const slots = slots_.data();
  std::array<Slot*, TokenGroup::kCapacity> homes;
  const auto fetch = [&](std::size_t i) {
    homes[i] = slots + hasher.home_of(keys[i]);
    __builtin_prefetch(homes[i]);
  };
  for (std::size_t i = 0; i < std::min(kAhead, count); ++i) fetch(i);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) fetch(i + kAhead);
    Slot* slot = homes[i];
    if (!same_key(slot->key, keys[i]) || keys[i][2] == kLongMark) [[unlikely]] {
      slot = &find_slowly(keys[i], slot - slots, spelling_at(tokens, i));
    }
    ++slot->count;
    numbers[i] = slot->number;
  }
}

void SpellingTable::drain(std::vector<std::uint32_t>& counts) {
  counts.assign(kFirstTerm + spellings_.size(), 0);
  for (Slot& slot : std::span(slots_.data(), slot_count())) {
    counts[slot.number] += slot.count;  // an empty slot adds nothing
    slot = {};
  }
  spellings_.clear();
  place_markers();
}

SpellingTable::Key SpellingTable::long_key(std::string_view spelling) const {
  if (spelling.size() > kMaxSpellingBytes) return kOverlongKey;
  return {XXH3_64bits_withSeed(spelling.data(), spelling.size(), hasher_.seed[0]) | 1, 0,
          kLongMark};
}

inline std::size_t SpellingTable::Hasher::home_of(const Key& key) const {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const std::uint64_t head = fold_product(key[0] ^ seed[0], key[1] ^ seed[1]);
  return fold_product(head ^ key[2], kGoldenRatio) & last_slot;
}

SpellingTable::Slot& SpellingTable::find_slowly(const Key& key, std::size_t home,
                                                std::string_view spelling) {
  for (std::size_t i = home;; i = (i + 1) & hasher_.last_slot) {
    Slot& slot = slots_[i];
    if (same_key(slot.key, key)) {
      if (key[2] != kLongMark || spellings_[slot.number - kFirstTerm] == spelling) return slot;
    } else if (slot.key[0] == 0) {
      slot = {key, kFirstTerm + spellings_.size(), 0};
      spellings_.push_back(spelling);
      return slot;
    }
  }
}

void SpellingTable::place(const Slot& slot) {
  std::size_t i = hasher_.home_of(slot.key);
  while (slots_[i].key[0] != 0) i = (i + 1) & hasher_.last_slot;
  slots_[i] = slot;
}

void SpellingTable::place_markers() {
  place({{'\n', 0, 0}, kLineEnd, 0});
  place({{'\r', 0, 0}, kLineEnd, 0});
  place({kOverlongKey, kGap, 0});
}

bool SpellingTable::is_crowded() const {
  const std::size_t size = spellings_.size() + TokenGroup::kCapacity;
  return size > (size < usual_size_ ? slot_count() / 2 : slot_count() / 8 * 7);
}

void SpellingTable::grow() {
  const HugeArray<Slot> old = std::move(slots_);
  const std::span old_slots(old.data(), slot_count());
  hasher_.last_slot = old_slots.size() * (old_slots.size() < kCheapSlots ? 4 : 2) - 1;
  slots_ = HugeArray<Slot>(slot_count());
  for (const Slot& slot : old_slots) {
    if (slot.key[0] != 0) place(slot);
  }
}

}  // namespace gpuidx
