#include <algorithm>
#include <bit>

#include "kernels/cuda/kernel.h"
#include "kernels/cuda/spelling_table.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kWordBytes = sizeof(Word);

// Between intern_tokens() and settle_entries(), an entry may be a slot's index with these flags.
constexpr std::uint32_t kUnsettled = 1U << 31;
constexpr std::uint32_t kClaimed = 1U << 30;

__device__ Word lower_ascii(Word word) {
  constexpr Word kOnes = ~Word{0} / 0xFF;
  const Word low = word & (0x7F * kOnes);
  const Word from_a = low + (0x80 - 'A') * kOnes;
  const Word past_z = low + (0x7F - 'Z') * kOnes;
  return word | (from_a & ~past_z & ~word & (0x80 * kOnes)) >> 2;
}

// A spelling as it stands in the text.
struct Spelling {
  DeviceSpan<const Word> text;
  std::uint32_t begin;
  std::uint32_t bytes;
  bool lower_case;

  __device__ Word operator[](std::uint32_t i) const {
    const std::uint32_t at = begin / kWordBytes + i;
    const std::uint32_t shift = begin % kWordBytes * 8;
    const std::uint32_t left = bytes - i * kWordBytes;
    Word word = text[at] >> shift | text[at + 1] << 1 << (63 - shift);
    if (left < kWordBytes) word &= (Word{1} << left * 8) - 1;
    return lower_case ? lower_ascii(word) : word;
  }
};

template <class Words>
__device__ Word hash_words(const Slots& table, const Words& words, std::uint32_t bytes) {
  constexpr Word kMultiplier = 0x9E3779B97F4A7C15;
  Word hash = 0;
  for (std::uint32_t i = 0; i * kWordBytes < bytes; ++i) {
    hash = (hash ^ words[i]) * kMultiplier;
    hash ^= hash >> 32;
  }
  hash *= kMultiplier;
  return (hash ^ hash >> 32) & table.hash_mask;
}

template <class Words>
__device__ bool same_words(const Spelling& spelling, const Words& words) {
  for (std::uint32_t i = 0; i * kWordBytes < spelling.bytes; ++i) {
    if (spelling[i] != words[i]) return false;
  }
  return true;
}

__device__ bool is_key_of(const Slots& table, Word key, Word own_key, const Spelling& spelling) {
  if ((own_key & kLongKey) == 0) return key == own_key;
  if (((key ^ own_key) & ~(kFreshKey | kKeyPlaceBits)) != 0) return false;
  const auto place = static_cast<std::uint32_t>(key);
  if ((key & kFreshKey) == 0) return same_words(spelling, &table.words[place]);
  return same_words(spelling, Spelling{spelling.text, place, spelling.bytes, spelling.lower_case});
}

__device__ void store(const Slots& table, Slot& slot, const Spelling& spelling) {
  const std::uint32_t words = divide_up(spelling.bytes, kWordBytes);
  const Usage before = Usage::unpack(atomicAdd(table.usage, Usage{words, 1}.packed()));
  table.stored[before.spellings] = {before.words, spelling.bytes};
  for (std::uint32_t i = 0; i < words; ++i) table.words[before.words + i] = spelling[i];
  atomicExch(&slot.entry, kFirstTerm + before.spellings);
}

__device__ std::uint32_t intern(const Slots& table, const Spelling& spelling) {
  const Word hash = hash_words(table, spelling, spelling.bytes);
  const Word own_key = spelling.bytes < kWordBytes
                           ? spelling[0]
                           : kLongKey | kFreshKey | (hash & kKeyHashBits) |
                                 Word{spelling.bytes} << kKeySizeShift | spelling.begin;
  for (auto probe = static_cast<std::uint32_t>(hash);; ++probe) {
    const std::uint32_t index = probe & (table.slots.size() - 1);
    Slot& slot = table.slots[index];
    Word key = load_relaxed(slot.key);
    if (key == kEmptyKey) key = atomicCAS(&slot.key, kEmptyKey, own_key);
    if (key == kEmptyKey) {
      store(table, slot, spelling);
      return kUnsettled | kClaimed | index;
    }
    if (is_key_of(table, key, own_key, spelling)) {
      const std::uint32_t entry = load_relaxed(slot.entry);
      return entry != 0 ? entry : kUnsettled | index;
    }
  }
}

// Gives up, with some size over kMaxSpellingBytes, on a token that is too long.
__device__ std::uint32_t token_bytes(const Tokens& tokens, std::uint32_t begin) {
  std::uint32_t lane = begin / kLaneBytes;
  std::uint32_t ends = tokens.lanes[lane].ends & (~1U << begin % kLaneBytes);
  while (ends == 0) {
    if (++lane * kLaneBytes - begin > kMaxSpellingBytes) return kMaxSpellingBytes + 1;
    ends = tokens.lanes[lane].ends;
  }
  return lane * kLaneBytes + lowest_bit(ends) - begin;
}

__device__ DeviceSpan<TermId> tile_entries(const Tokens& tokens, std::uint32_t tile,
                                           DeviceSpan<TermId> entries) {
  return entries.slice(tokens.tile_starts[tile], tokens.tile_starts[tile + 1]);
}

// The lanes list where the tile's entries begin; then the threads share the entries evenly.
__global__ void intern_tokens(Slots table, Tokens tokens, bool lower_case, std::uint32_t first_tile,
                              DeviceSpan<TermId> all_entries) {
  auto* offsets = shared_memory<std::uint16_t>();
  const std::uint32_t tile = first_tile + blockIdx.x;
  const LaneTokens lane = tokens.lanes[tile * kTileLanes + threadIdx.x];
  std::uint32_t next = lane.first_entry;
  for (std::uint32_t bits = lane.begins | lane.line_ends; bits != 0; bits &= bits - 1) {
    offsets[next++] = static_cast<std::uint16_t>(threadIdx.x * kLaneBytes + lowest_bit(bits));
  }
  __syncthreads();

  const auto entries = tile_entries(tokens, tile, all_entries);
  for (std::uint32_t i = threadIdx.x; i < entries.size(); i += kTileLanes) {
    const std::uint32_t begin = tile * kTileBytes + offsets[i];
    if ((tokens.lanes[begin / kLaneBytes].line_ends >> begin % kLaneBytes & 1) != 0) {
      entries[i] = kLineEnd;
      continue;
    }
    const Spelling spelling{tokens.text.as<Word>(), begin, token_bytes(tokens, begin), lower_case};
    entries[i] = spelling.bytes > kMaxSpellingBytes ? kGap : intern(table, spelling);
  }
}

__global__ void settle_entries(Slots table, Tokens tokens, std::uint32_t first_tile,
                               DeviceSpan<TermId> all_entries) {
  const auto entries = tile_entries(tokens, first_tile + blockIdx.x, all_entries);
  for (std::uint32_t i = threadIdx.x; i < entries.size(); i += kTileLanes) {
    const std::uint32_t entry = entries[i];
    if ((entry & kUnsettled) == 0) continue;
    Slot& slot = table.slots[entry & ~(kUnsettled | kClaimed)];
    entries[i] = slot.entry;
    if ((entry & kClaimed) != 0 && (slot.key & kLongKey) != 0) {
      const Stored stored = table.stored[slot.entry - kFirstTerm];
      slot.key = (slot.key & ~(kFreshKey | kKeyPlaceBits)) | stored.first_word;
    }
  }
}

void rehash(const Stream& stream, DeviceSpan<const Slot> old_slots, const Slots& table) {
  for_each_index(stream, old_slots.size(), [=] __device__(std::uint32_t i) {
    const Slot old = old_slots[i];
    if (old.key == kEmptyKey) return;
    const Stored stored = table.stored[old.entry - kFirstTerm];
    const Word hash = hash_words(table, &table.words[stored.first_word], stored.bytes);
    for (auto probe = static_cast<std::uint32_t>(hash);; ++probe) {
      Slot& slot = table.slots[probe & (table.slots.size() - 1)];
      if (atomicCAS(&slot.key, kEmptyKey, old.key) != kEmptyKey) continue;
      slot.entry = old.entry;
      return;
    }
  });
}

}  // namespace

SpellingTable::SpellingTable(Stream& stream, bool lower_case, const CudaTuning& tuning)
    : stream_(stream),
      lower_case_(lower_case),
      hash_mask_(tuning.hash_mask),
      tiles_at_once_(tuning.chunk_bytes / kTileBytes + 1) {
  clear();
}

// Every token may be new. A chunk of one huge document goes in parts, so that the room set aside
// for that stays small.
void SpellingTable::add(const Tokens& tokens, DeviceSpan<TermId> entries) {
  for (std::uint32_t first = 0; first < tokens.tiles(); first += tiles_at_once_) {
    const std::uint32_t tiles = std::min(tiles_at_once_, tokens.tiles() - first);
    wait();
    make_room(std::min(entries.size(), tiles * kTileBytes), tiles * kTileBytes);
    launch(stream_, {tiles, kTileLanes, kTileBytes * sizeof(std::uint16_t)}, intern_tokens, slots(),
           tokens, lower_case_, first, entries);
    launch(stream_, {tiles, kTileLanes}, settle_entries, slots(), tokens, first, entries);
    stream_.download(usage_.span(), host_usage_);
  }
}

void SpellingTable::wait() {
  stream_.synchronize();
  known_ = Usage::unpack(host_usage_.span()[0]);
}

void SpellingTable::take(StringList& spellings) {
  wait();
  const Slots table = slots();
  const Numbers offsets = lay_out(stream_, list_offsets_, size(), [=] __device__(std::uint32_t i) {
    return table.stored[i].bytes;
  });
  const auto list = list_bytes_.reset(stream_.read_last(offsets));
  for_each_index(stream_, size(), [=] __device__(std::uint32_t i) {
    const Stored stored = table.stored[i];
    const auto* from = reinterpret_cast<const char*>(&table.words[stored.first_word]);
    const auto to = list.slice(offsets[i], offsets[i + 1]);
    for (std::uint32_t at = 0; at < stored.bytes; ++at) to[at] = from[at];
  });
  spellings.offsets.resize(offsets.size());
  spellings.bytes.resize(list.size());
  stream_.download(offsets, spellings.offsets.data());
  stream_.download(list, spellings.bytes.data());
  stream_.synchronize();
  clear();
}

// The slots would be four fifths full if every token were new, and are mostly far emptier.
void SpellingTable::make_room(std::uint32_t tokens, std::uint32_t text_bytes) {
  if (size() > kMaxTermId || bytes() + text_bytes > 3U << 30) {
    throw DeviceError("a batch has too many distinct words for the GPU");
  }
  const std::uint32_t spellings = size() + tokens;
  stream_.resize(stored_, size());  // so that growing copies only what is in use
  stream_.resize(words_, known_.words);
  stream_.resize(stored_, spellings);
  stream_.resize(words_, known_.words + tokens + (text_bytes + kMaxSpellingBytes) / kWordBytes);
  const std::uint32_t slots_needed = std::bit_ceil(spellings + spellings / 4 + 1);
  if (slots_needed <= slots_.size()) return;
  const DeviceArray<Slot> old = std::exchange(slots_, {});
  stream_.zeroed(slots_, slots_needed);
  rehash(stream_, old.span(), slots());
}

void SpellingTable::clear() {
  stream_.fill_bytes(slots_.span(), 0);
  stream_.zeroed(usage_, 1);
  host_usage_.reset(1)[0] = 0;
  known_ = {};
}

Slots SpellingTable::slots() const {
  return {slots_.span(), stored_.span(), words_.span(), usage_.span().data(), hash_mask_};
}

}  // namespace gpuidx::GPUIDX_SIMT
