#include "kernels/cpu/key_table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::size_t kKeysAtOnce = 4096;
constexpr std::size_t kKeysAhead = 64;

// At most half of the slots are in use.
unsigned slot_bits_for(std::size_t size) { return std::bit_width(2 * (size + kKeysAtOnce) - 1); }

}  // namespace

KeyTable::KeyTable(std::size_t expected_size)
    : bits_(slot_bits_for(expected_size)), slots_(std::size_t{1} << bits_) {}

std::uint64_t KeyTable::bytes_for(std::size_t size) { return sizeof(Slot) << slot_bits_for(size); }

// Calls visit(i, slot) with the slot that holds key i, or that would. A key's home is its top bits,
// so growing moves the slots in order.
template <class Visit>
void KeyTable::for_each_slot(std::span<const std::uint64_t> keys, Visit visit) const {
  Slot* const slots = slots_.data();
  const unsigned shift = 64 - bits_;
  const std::size_t last = (std::size_t{1} << bits_) - 1;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + kKeysAhead < keys.size()) __builtin_prefetch(&slots[keys[i + kKeysAhead] >> shift]);
    std::size_t place = keys[i] >> shift;
    while ((slots[place].key != keys[i]) & (slots[place].rank != 0)) place = (place + 1) & last;
    visit(i, slots[place]);
  }
}

void KeyTable::add(std::span<const std::uint64_t> keys, std::uint32_t* numbers) {
  for (std::size_t first = 0; first < keys.size(); first += kKeysAtOnce) {
    if (slot_bits_for(size_) > bits_) grow();
    const auto some = keys.subspan(first, std::min(kKeysAtOnce, keys.size() - first));
    std::uint32_t size = size_;
    for_each_slot(some, [&](std::size_t i, Slot& slot) {
      if (slot.rank == 0) slot = {some[i], ++size};
      numbers[first + i] = slot.rank - 1;
    });
    size_ = size;
  }
}

void KeyTable::find(std::span<const std::uint64_t> keys, std::uint32_t* numbers) const {
  for_each_slot(keys, [&](std::size_t i, const Slot& slot) { numbers[i] = slot.rank - 1; });
}

std::vector<std::uint64_t> KeyTable::keys() const {
  std::vector<std::uint64_t> keys(size_);
  for (const Slot& slot : std::span(slots_.data(), std::size_t{1} << bits_)) {
    if (slot.rank != 0) keys[slot.rank - 1] = slot.key;
  }
  return keys;
}

void KeyTable::grow() {
  const std::size_t old_count = std::size_t{1} << bits_++;
  const HugeArray<Slot> old = std::exchange(slots_, HugeArray<Slot>(2 * old_count));
  for (const Slot& moved : std::span(old.data(), old_count)) {
    if (moved.rank != 0) for_each_slot({&moved.key, 1}, [&](auto, Slot& slot) { slot = moved; });
  }
}

}  // namespace gpuidx
