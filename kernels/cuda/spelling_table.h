// Numbers a segment's distinct spellings, in a hash table that compares their bytes.
#pragma once

#include <cstdint>

#include "kernels/common/stream_codec.h"
#include "kernels/common/string_list.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/spelling_slots.h"
#include "kernels/cuda/tokenizer.h"

namespace gpuidx::GPUIDX_SIMT {

class SpellingTable {
 public:
  SpellingTable(Stream& stream, bool lower_case, const CudaTuning& tuning);

  // Writes an entry for each token and line end: kLineEnd, kGap, or kFirstTerm plus the spelling's
  // number. Returns with the work still queued.
  void add(const Tokens& tokens, DeviceSpan<TermId> entries);

  // Waits for the stream, and brings size() and bytes() up to date.
  void wait();
  std::uint32_t size() const { return known_.spellings; }
  std::uint64_t bytes() const { return std::uint64_t{known_.words} * sizeof(Word); }

  // Moves the spellings to the host, in order of their numbers, and empties the table.
  void take(StringList& spellings);

 private:
  void make_room(std::uint32_t tokens, std::uint32_t text_bytes);
  void clear();
  Slots slots() const;

  Stream& stream_;
  bool lower_case_;
  std::uint64_t hash_mask_;
  std::uint32_t tiles_at_once_;
  Usage known_{};
  DeviceArray<Slot> slots_;
  DeviceArray<Stored> stored_;
  DeviceArray<Word> words_;
  DeviceArray<Word> usage_;
  PinnedArray<Word> host_usage_;
  DeviceArray<std::uint32_t> list_offsets_;
  DeviceArray<char> list_bytes_;
};

}  // namespace gpuidx::GPUIDX_SIMT
