#include "kernels/cpu/spelling_table.h"

#include <xxhash.h>

#include <algorithm>
#include <random>
#include <span>
#include <string_view>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/spelling_table.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Key = SpellingTable::Key;
using State = SpellingTable::State;
template <class T>
using ForEachToken = std::array<T, TokenGroup::kCapacity>;

constexpr hn::CappedTag<std::uint8_t, sizeof(Key)> kKeyTag;
constexpr std::uint64_t kLongMark = 0xFF;
constexpr std::uint32_t kNumberBits = kMaxTermId - 1;

// From byte n on, this is a mask that keeps all but n bytes of a key.
alignas(2 * sizeof(Key)) constexpr auto kKeepBytes = [] {
  std::array<std::uint8_t, 2 * sizeof(Key)> bytes{};
  std::fill_n(bytes.begin(), sizeof(Key), 0xFF);
  return bytes;
}();

HWY_INLINE const std::uint8_t* bytes_of(const Key& key) {
  return reinterpret_cast<const std::uint8_t*>(&key);
}

// Where the processor has rounds of AES, they take half the instructions of two multiplications.
HWY_INLINE std::uint32_t hash_of(const Key& key, const Key& seed) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  const hn::Full128<std::uint8_t> tag;
  const auto half = [tag](const Key& of, std::size_t i)
                        HWY_ATTR { return hn::Load(tag, bytes_of(of) + i * hn::Lanes(tag)); };
  auto mixed = hn::AESRound(hn::Xor(half(key, 0), half(seed, 0)), half(key, 1));
  mixed = hn::AESRound(hn::AESRound(mixed, half(seed, 1)), half(seed, 1));
  return hn::GetLane(hn::BitCast(hn::Full128<std::uint32_t>(), mixed));
#else
  const auto folded_product = [&](int i) {
    const auto product =
        __uint128_t{key.words[i] ^ seed.words[i]} * (key.words[i + 1] ^ seed.words[i + 1]);
    return static_cast<std::uint32_t>(product) ^ static_cast<std::uint32_t>(product >> 64);
  };
  return folded_product(0) ^ folded_product(2);
#endif
}

// The hash's bits spare most probes a look at the key. One is set, so that no used slot is 0.
HWY_INLINE std::uint32_t slot_of(std::uint32_t hash, std::uint32_t number) {
  return (hash & ~kNumberBits) | kMaxTermId | number;
}

// A long token's last byte here is not zero, so it matches no stored key.
HWY_INLINE void load_key(const std::uint8_t* token, std::size_t padding, Key& key) {
  for (std::size_t i = 0; i < sizeof(Key); i += hn::Lanes(kKeyTag)) {
    const auto keep = hn::LoadU(kKeyTag, kKeepBytes.data() + padding + i);
    hn::Store(hn::And(hn::LoadU(kKeyTag, token + i), keep), kKeyTag,
              reinterpret_cast<std::uint8_t*>(&key) + i);
  }
}

HWY_INLINE bool are_equal(const Key& a, const Key& b) {
  auto same = hn::Eq(hn::Load(kKeyTag, bytes_of(a)), hn::Load(kKeyTag, bytes_of(b)));
  for (std::size_t i = hn::Lanes(kKeyTag); i < sizeof(Key); i += hn::Lanes(kKeyTag)) {
    same = hn::And(same,
                   hn::Eq(hn::Load(kKeyTag, bytes_of(a) + i), hn::Load(kKeyTag, bytes_of(b) + i)));
  }
  return hn::AllTrue(kKeyTag, same);
}

// Makes the tokens' keys, and writes to `numbers` what their home slots hold.
HWY_NOINLINE void guess_numbers(const State& table, const TokenGroup& tokens,
                                ForEachToken<Key>& keys, std::uint32_t* numbers) {
  const std::size_t count = tokens.size;
  const hn::CappedTag<std::uint32_t, 16> tag;
  ForEachToken<std::uint32_t> paddings;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto sizes = hn::Sub(hn::LoadU(tag, &tokens.ends[i]), hn::LoadU(tag, &tokens.begins[i]));
    const auto most = hn::Set(tag, sizeof(Key));
    hn::StoreU(hn::Sub(most, hn::Min(sizes, most)), tag, &paddings[i]);
  }

  // Copies, which no store can be taken to change.
  const std::uint8_t* const text = tokens.text;
  const std::uint32_t* const slots = table.slots.data();
  const Key* const stored = table.keys.data();
  const Key seed = table.seed;
  const std::uint32_t last_slot = table.last_slot;
  const auto find_home = [&](std::size_t i) HWY_ATTR {
    load_key(text + tokens.begins[i], paddings[i], keys[i]);
    const std::uint32_t home = hash_of(keys[i], seed) & last_slot;
    __builtin_prefetch(slots + home);
    numbers[i] = home;
  };
  const auto read_home = [&](std::size_t i) HWY_ATTR {
    const std::uint32_t number = slots[numbers[i]] & kNumberBits;
    __builtin_prefetch(stored + number);
    numbers[i] = number;
  };
  // Hashing later tokens hides the wait for memory.
  const std::size_t ahead = std::min<std::size_t>(32, count);
  for (std::size_t i = 0; i < ahead; ++i) find_home(i);
#pragma GCC unroll 4
  for (std::size_t i = ahead; i < count; ++i) {
    find_home(i);
    read_home(i - ahead);
  }
  for (std::size_t i = count - ahead; i < count; ++i) read_home(i);
}

HWY_INLINE std::uint32_t find_or_add(State& table, const Key& key, std::string_view spelling) {
  const std::uint32_t hash = hash_of(key, table.seed);
  std::size_t i = hash & table.last_slot;
  for (; table.slots[i] != 0; i = (i + 1) & table.last_slot) {
    const std::uint32_t number = table.slots[i] & kNumberBits;
    if (table.slots[i] == slot_of(hash, number) && are_equal(table.keys[number], key) &&
        (spelling.size() < sizeof(Key) || table.spellings[number - kFirstTerm] == spelling)) {
      return number;
    }
  }
  const std::uint32_t number = table.counts.size();
  table.slots[i] = slot_of(hash, number);
  table.keys[number] = key;
  table.counts.push_back(0);
  table.spellings.push_back(spelling);
  return number;
}

HWY_INLINE std::uint32_t number_slowly(State& table, const Key& key, std::string_view spelling) {
  if (spelling == "\r") return kLineEnd;
  if (spelling.size() < sizeof(Key)) return find_or_add(table, key, spelling);
  if (spelling.size() > kMaxSpellingBytes) return kGap;
  const auto hash = XXH3_64bits_withSeed(spelling.data(), spelling.size(), table.seed.words[0]);
  return find_or_add(table, {{kLongMark, hash}}, spelling);
}

// Most tokens are in their home slots. The others are only listed at first, so that the loops over
// all the tokens have no branch to mispredict.
void number_tokens(State& table, const TokenGroup& tokens, std::uint32_t* numbers) {
  ForEachToken<Key> keys;
  guess_numbers(table, tokens, keys, numbers);

  const std::size_t count = tokens.size;
  const Key* const stored = table.keys.reserve(table.counts.size() + count);
  ForEachToken<std::uint32_t> misses;
  std::size_t missed = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    misses[missed] = i;
    missed += are_equal(stored[numbers[i]], keys[i]) ? 0 : 1;
  }
  for (const std::uint32_t i : std::span(misses.data(), missed)) {
    const auto* const token = reinterpret_cast<const char*>(tokens.text) + tokens.begins[i];
    numbers[i] = number_slowly(table, keys[i], {token, tokens.ends[i] - tokens.begins[i]});
  }
  std::uint32_t* const counts = table.counts.data();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) ++counts[numbers[i]];
}

// By number, so that the frequent spellings get their home slots.
void fill_slots(State& table) {
  std::uint32_t* const slots = table.slots.reserve(table.last_slot + 1);
  std::fill_n(slots, table.last_slot + 1, 0);
  for (std::uint32_t number = 0; number < table.counts.size(); ++number) {
    if (number == kGap) continue;
    const std::uint32_t hash = hash_of(table.keys[number], table.seed);
    std::size_t i = hash & table.last_slot;
    while (slots[i] != 0) i = (i + 1) & table.last_slot;
    slots[i] = slot_of(hash, number);
  }
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {
namespace {

constexpr std::size_t kFirstSlots = std::size_t{1} << 14;
constexpr std::size_t kCheapSlots = std::size_t{1} << 20;  // up to here the table is kept sparse

}  // namespace

HWY_EXPORT(number_tokens);
HWY_EXPORT(fill_slots);

SpellingTable::SpellingTable(std::size_t usual_size) : usual_size_(usual_size) {
  std::random_device random;
  for (std::uint64_t& word : state_.seed.words) word = std::uint64_t{random()} << 32 | random();
  state_.last_slot = kFirstSlots - 1;
  state_.keys.reserve(kFirstTerm)[kLineEnd] = {{'\n'}};
  state_.counts.resize(kFirstTerm);
  HWY_DYNAMIC_DISPATCH(fill_slots)(state_);
}

void SpellingTable::look_up(const TokenGroup& tokens, std::uint32_t* numbers) {
  if (is_crowded()) {
    state_.last_slot = slot_count() * (slot_count() < kCheapSlots ? 4 : 2) - 1;
    HWY_DYNAMIC_DISPATCH(fill_slots)(state_);
  }
  HWY_DYNAMIC_DISPATCH(number_tokens)(state_, tokens, numbers);
}

void SpellingTable::drain(std::vector<std::uint32_t>& counts) {
  counts.swap(state_.counts);
  state_.counts.assign(kFirstTerm, 0);
  state_.spellings.clear();
  HWY_DYNAMIC_DISPATCH(fill_slots)(state_);
}

bool SpellingTable::is_crowded() const {
  const std::size_t size = state_.counts.size() + TokenGroup::kCapacity;
  if (size > usual_size_) return size > slot_count() / 4 * 3;
  return size > slot_count() / (slot_count() < kCheapSlots ? 8 : 3);
}

}  // namespace gpuidx
#endif
