// The first half of the CUDA path: batches of text in, a stream of numbered spellings out.
//
// Three chunks are under way at once. While the host gathers chunk n + 1 in pinned memory, one
// stream copies and tokenizes chunk n, and the other looks up the spellings of chunk n - 1. The
// host waits only for work that it queued a whole chunk earlier.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "kernels/cuda/runtime.h"
#include "kernels/cuda/spelling_table.h"
#include "kernels/cuda/stop_words.h"
#include "kernels/cuda/tokenizer.h"

namespace gpuidx::GPUIDX_SIMT {

// Packed sizes are 32-bit, and an entry can take 6 bytes of postings.
inline constexpr std::uint32_t kMaxSegmentEntries = 1U << 29;

class TextFeed {
 public:
  // `stream` is the one that will read the result.
  TextFeed(Stream& stream, const TokenRules& rules, const CudaTuning& tuning);

  void add(const TextBatch& batch);

  // These leave out the chunks that are under way.
  std::uint32_t entries() const { return entries_.size(); }
  std::uint32_t documents() const { return starts_.size() - 1; }
  const SpellingTable& spellings() const { return table_; }

  // Gives all that was added, and starts again. The result lasts until the next add() or take().
  EntryStream take(StringList& spellings);

 private:
  struct Chunk {
    PinnedArray<std::uint8_t> text;
    PinnedArray<std::uint32_t> ends;
    PinnedArray<std::uint32_t> entry_count;
    DeviceArray<std::uint32_t> device_ends;
    Tokenizer tokenizer;
    std::optional<Tokens> tokens;  // from its upload until its spellings are queued
  };

  void gather(std::string_view text, std::span<const std::uint32_t> ends, std::uint32_t offset);
  void advance();
  void upload(Chunk& chunk);
  void look_up(Chunk& chunk, const Tokens& tokens);

  Stream& stream_;
  Stream upload_stream_;
  std::uint32_t chunk_bytes_;
  DeviceArray<std::uint16_t> char_pages_;
  DeviceArray<std::uint8_t> char_classes_;
  std::array<Chunk, 2> chunks_;
  std::size_t gathering_ = 0;
  SpellingTable table_;
  DeviceArray<TermId> entries_;
  DeviceArray<std::uint32_t> starts_;
};

}  // namespace gpuidx::GPUIDX_SIMT
