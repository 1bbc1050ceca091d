#include "kernels/cpu/spelling_table.h"

#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>
#include <string_view>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/spelling_table.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/compress-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

using Key = SpellingTable::Key;
using Recent = SpellingTable::Recent;
using State = SpellingTable::State;
template <class T>
using ForEachToken = std::array<T, TokenGroup::kCapacity>;

constexpr hn::CappedTag<std::uint8_t, sizeof(Key)> kKeyTag;
constexpr hn::Full128<std::uint8_t> kHalfTag;
constexpr std::uint64_t kLongMark = 0xFF;
constexpr std::uint32_t kNumberBits = kMaxTermId - 1;

// From byte n on, this is a mask that keeps all but n bytes of a key.
alignas(2 * sizeof(Key)) constexpr auto kKeepBytes = [] {
  std::array<std::uint8_t, 2 * sizeof(Key)> bytes{};
  std::fill_n(bytes.begin(), sizeof(Key), 0xFF);
  return bytes;
}();

constexpr auto kPlaces = [] {
  ForEachToken<std::uint32_t> places{};
  std::ranges::iota(places, 0);
  return places;
}();

template <class T>
HWY_INLINE auto* bytes_of(T& value) {
  return reinterpret_cast<
      std::conditional_t<std::is_const_v<T>, const std::uint8_t, std::uint8_t>*>(&value);
}

// Where the processor has rounds of AES, they take half the instructions of multiplications.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
HWY_INLINE std::uint32_t first_word(hn::Vec128<std::uint8_t> bytes) {
  return hn::GetLane(hn::BitCast(hn::Full128<std::uint32_t>(), bytes));
}

HWY_INLINE std::uint32_t hash_of(const Key& key, const Key& seed) {
  const auto half = [](const Key& of, std::size_t i)
                        HWY_ATTR { return hn::Load(kHalfTag, bytes_of(of) + i * sizeof(Key) / 2); };
  const auto mixed = hn::AESRound(hn::Xor(half(key, 0), half(seed, 0)), half(key, 1));
  return first_word(hn::AESRound(hn::AESRound(mixed, half(seed, 1)), half(seed, 1)));
}

HWY_INLINE std::uint32_t quick_hash_of(hn::Vec128<std::uint8_t> bytes) {
  return first_word(hn::AESRound(hn::AESRound(bytes, bytes), bytes));
}
#else
HWY_INLINE std::uint32_t folded_product(std::uint64_t a, std::uint64_t b) {
  const auto product = __uint128_t{a} * b;
  return static_cast<std::uint32_t>(product) ^ static_cast<std::uint32_t>(product >> 64);
}

HWY_INLINE std::uint32_t hash_of(const Key& key, const Key& seed) {
  return folded_product(key.words[0] ^ seed.words[0], key.words[1] ^ seed.words[1]) ^
         folded_product(key.words[2] ^ seed.words[2], key.words[3] ^ seed.words[3]);
}

HWY_INLINE std::uint32_t quick_hash_of(hn::Vec128<std::uint8_t> bytes) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  Key key;
  hn::Store(bytes, kHalfTag, bytes_of(key));
  return folded_product(key.words[0] + key.words[1], kGoldenRatio);
}
#endif

// Low bits of the hash are left out so that one mask gives the offset in bytes.
HWY_INLINE std::uint32_t recent_place(std::uint32_t hash) {
  return hash / sizeof(Recent) % SpellingTable::kRecents;
}

// The hash's bits spare most probes a look at the key. One is set, so that no used slot is 0.
HWY_INLINE std::uint32_t slot_of(std::uint32_t hash, std::uint32_t number) {
  return (hash & ~kNumberBits) | kMaxTermId | number;
}

HWY_INLINE std::string_view spelling_of(const TokenGroup& tokens, std::size_t i) {
  return {reinterpret_cast<const char*>(tokens.text) + tokens.begins[i],
          tokens.ends[i] - tokens.begins[i]};
}

// A long token's last byte here is not zero, so it matches no stored key.
HWY_INLINE void load_key(std::string_view spelling, Key& key) {
  const std::uint8_t* const token = bytes_of(spelling.front());
  const std::size_t padding = sizeof(Key) - std::min(spelling.size(), sizeof(Key));
  for (std::size_t i = 0; i < sizeof(Key); i += hn::Lanes(kKeyTag)) {
    const auto keep = hn::LoadU(kKeyTag, kKeepBytes.data() + padding + i);
    hn::Store(hn::And(hn::LoadU(kKeyTag, token + i), keep), kKeyTag, bytes_of(key) + i);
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

// Gives each token the number of the recent spelling in its place. Returns those that are another.
HWY_NOINLINE std::span<const std::uint32_t> recall(const Recent* recents, const TokenGroup& tokens,
                                                   std::uint32_t* __restrict numbers,
                                                   ForEachToken<std::uint32_t>& misses) {
  const std::size_t count = tokens.size;
  const hn::CappedTag<std::uint32_t, 16> tag;
  ForEachToken<std::uint32_t> paddings;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto sizes = hn::Sub(hn::LoadU(tag, &tokens.ends[i]), hn::LoadU(tag, &tokens.begins[i]));
    const auto kept = hn::Min(sizes, hn::Set(tag, Recent::kBytes));
    hn::StoreU(hn::Sub(hn::Set(tag, sizeof(Key)), kept), tag, &paddings[i]);
  }

  const std::uint8_t* const text = tokens.text;
  ForEachToken<Recent> wanted;
  ForEachToken<std::uint32_t> hashes;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const auto keep = hn::LoadU(kHalfTag, kKeepBytes.data() + paddings[i]);
    const auto bytes = hn::And(hn::LoadU(kHalfTag, text + tokens.begins[i]), keep);
    hn::Store(bytes, kHalfTag, bytes_of(wanted[i]));
    hashes[i] = quick_hash_of(bytes);
  }

  ForEachToken<std::uint32_t> sames;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const Recent& recent = recents[recent_place(hashes[i])];
    const auto same =
        hn::Eq(hn::Load(kHalfTag, bytes_of(recent)), hn::Load(kHalfTag, bytes_of(wanted[i])));
    std::uint64_t same_bits = 0;
    hn::StoreMaskBits(kHalfTag, same, bytes_of(same_bits));
    numbers[i] = recent.number;
    sames[i] = same_bits;
  }
  const auto is_found = [&](std::size_t i) HWY_ATTR {
    const auto all = hn::Set(kWordTag, (1U << Recent::kBytes) - 1);
    return hn::Eq(hn::And(hn::LoadU(kWordTag, &sames[i]), all), all);
  };
  return {misses.data(), copy_unless(kPlaces.data(), count, misses.data(), is_found)};
}

// Past the others, for a spelling that is too long.
HWY_INLINE std::uint32_t recent_place(const Key& key) {
  const std::uint32_t place = recent_place(quick_hash_of(hn::Load(kHalfTag, bytes_of(key))));
  const std::uint32_t excess = bytes_of(key)[Recent::kBytes - 1] * SpellingTable::kRecents;
  return std::min(place | excess, SpellingTable::kRecents);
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

// Numbers the chosen tokens. Most are in their home slots. The others are only listed at first, so
// that no loop over them all has a branch to mispredict, and each prefetches for the next.
HWY_NOINLINE void find_in_table(State& table, const TokenGroup& tokens,
                                std::span<const std::uint32_t> chosen, std::uint32_t* numbers) {
  // Copies, which no store can be taken to change.
  const Key* const stored = table.keys.reserve(table.counts.size() + chosen.size());
  const std::uint32_t* const slots = table.slots.data();
  const Key seed = table.seed;
  const std::uint32_t last_slot = table.last_slot;

  ForEachToken<Key> keys;
  ForEachToken<std::uint32_t> guesses;
  ForEachToken<std::uint32_t> places;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    load_key(spelling_of(tokens, chosen[i]), keys[i]);
    guesses[i] = hash_of(keys[i], seed) & last_slot;
    __builtin_prefetch(slots + guesses[i]);
    places[i] = recent_place(keys[i]);
  }
  for (std::uint32_t& guess : std::span(guesses.data(), chosen.size())) {
    guess = slots[guess] & kNumberBits;
    __builtin_prefetch(stored + guess);
    __builtin_prefetch(table.counts.data() + guess);
  }
  ForEachToken<std::uint32_t> misses;
  ForEachToken<std::uint32_t> is_wrong;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    is_wrong[i] = are_equal(stored[guesses[i]], keys[i]) ? 0 : 1;
  }
  const auto is_right = [&](std::size_t i) HWY_ATTR {
    return hn::Eq(hn::LoadU(kWordTag, &is_wrong[i]), hn::Zero(kWordTag));
  };
  const std::size_t missed = copy_unless(kPlaces.data(), chosen.size(), misses.data(), is_right);
  for (const std::uint32_t i : std::span(misses.data(), missed)) {
    guesses[i] = number_slowly(table, keys[i], spelling_of(tokens, chosen[i]));
  }
  Recent* const recents = table.recents.data();
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    numbers[chosen[i]] = guesses[i];
    if (guesses[i] >> Recent::kNumberBits != 0) continue;
    hn::Store(hn::Load(kHalfTag, bytes_of(keys[i])), kHalfTag, bytes_of(recents[places[i]]));
    recents[places[i]].number = guesses[i];
  }
}

void number_tokens(State& table, const TokenGroup& tokens, std::uint32_t* numbers) {
  ForEachToken<std::uint32_t> misses;
  find_in_table(table, tokens, recall(table.recents.data(), tokens, numbers, misses), numbers);
  const std::size_t count = tokens.size;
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

static_assert(sizeof(SpellingTable::Recent) == sizeof(SpellingTable::Key) / 2);

constexpr std::size_t kFirstSlots = std::size_t{1} << 14;
constexpr std::size_t kCheapSlots = std::size_t{1} << 20;  // up to here the table grows fourfold

}  // namespace

HWY_EXPORT(number_tokens);
HWY_EXPORT(fill_slots);

SpellingTable::SpellingTable(std::size_t usual_size) : usual_size_(usual_size) {
  std::random_device random;
  for (std::uint64_t& word : state_.seed.words) word = std::uint64_t{random()} << 32 | random();
  state_.last_slot = kFirstSlots - 1;
  state_.keys.reserve(kFirstTerm)[kLineEnd] = {{'\n'}};
  state_.counts.resize(kFirstTerm);
  state_.recents.resize(kRecents + 1);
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
  std::ranges::fill(state_.recents, Recent{});
  HWY_DYNAMIC_DISPATCH(fill_slots)(state_);
}

bool SpellingTable::is_crowded() const {
  const std::size_t size = state_.counts.size() + TokenGroup::kCapacity;
  if (size > usual_size_) return size > slot_count() / 4 * 3;
  return size > slot_count() / 3;
}

}  // namespace gpuidx
#endif
