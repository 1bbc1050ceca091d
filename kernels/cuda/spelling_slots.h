// The spelling table's layout in device memory.
//
// A slot is claimed by one compare-and-swap of its key, and the key alone lets any other thread
// compare the spelling, so no thread waits for another:
//
//   under 8 bytes   the bytes themselves, none of which is 0
//   longer          kLongKey | kFreshKey? | 19 bits of hash | 11 bits of size | 32 bits of place
//
// A fresh key's place is a byte of the chunk in hand. Before that text goes, it becomes a word of
// the table's own store.
#pragma once

#include <cstdint>

#include "kernels/common/word_rules.h"
#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

// Eight bytes of a spelling, padded with zeros, in the type that CUDA's atomics take.
using Word = unsigned long long;

inline constexpr Word kEmptyKey = 0;
inline constexpr Word kLongKey = Word{1} << 63;
inline constexpr Word kFreshKey = Word{1} << 62;
inline constexpr Word kKeyHashBits = ((Word{1} << 19) - 1) << 43;
inline constexpr Word kKeyPlaceBits = 0xFFFFFFFF;
inline constexpr std::uint32_t kKeySizeShift = 32;
static_assert(kMaxSpellingBytes < 1U << 11);

struct alignas(16) Slot {
  Word key;
  std::uint32_t entry;  // 0 until the thread that claimed the slot has numbered it
};

struct Stored {
  std::uint32_t first_word;
  std::uint32_t bytes;
};

// On the device the two share a Word, so that one atomic gives a spelling its number and its room.
struct Usage {
  std::uint32_t words;
  std::uint32_t spellings;

  __host__ __device__ Word packed() const { return Word{spellings} << 32 | words; }
  __host__ __device__ static Usage unpack(Word both) {
    return {static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32)};
  }
};

struct Slots {
  DeviceSpan<Slot> slots;     // a power of two of them, probed linearly
  DeviceSpan<Stored> stored;  // for each spelling
  DeviceSpan<Word> words;
  Word* usage;
  Word hash_mask;
};

}  // namespace gpuidx::GPUIDX_SIMT
