// Finds a chunk's tokens and line ends, and numbers them.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/common/word_rules.h"
#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

// A thread takes a lane of text, and a block takes a tile.
inline constexpr std::uint32_t kLaneBytes = 32;
inline constexpr std::uint32_t kTileLanes = 256;
inline constexpr std::uint32_t kTileBytes = kLaneBytes * kTileLanes;

// Bit i of each mask describes byte i of the lane.
struct alignas(16) LaneTokens {
  std::uint32_t begins;       // a token's first byte
  std::uint32_t ends;         // the byte after a token
  std::uint32_t line_ends;    // closes a line that has a token
  std::uint32_t first_entry;  // counts the tile's tokens and line ends before this lane
};

struct Tokens {
  DeviceSpan<const std::uint8_t> text;  // with line feeds up to a lane past the last tile
  DeviceSpan<const LaneTokens> lanes;
  ConstNumbers tile_starts;  // each tile's first entry, then the total

  std::uint32_t tiles() const { return tile_starts.size() - 1; }
};

// What is known of a lane before its neighbours are.
struct alignas(16) LaneRuns {
  std::uint32_t inside;  // as in RunMasks
  std::uint32_t irregular;
  std::uint32_t cuts;  // no token spans the start of this byte, even within a run
  std::uint32_t newlines;
};

class Tokenizer {
 public:
  // The text ends in a line feed, and `chars` is in device memory. The result lasts until the next
  // call.
  Tokens tokenize(Stream& stream, const CharTable& chars, std::span<const std::uint8_t> host_text);

 private:
  DeviceArray<std::uint8_t> text_;
  DeviceArray<LaneRuns> runs_;
  DeviceArray<LaneTokens> lanes_;
  DeviceArray<std::uint32_t> tile_starts_;
};

// For each offset in the text, writes `base` plus the number of entries before it.
void offsets_to_entries(const Stream& stream, const Tokens& tokens, ConstNumbers offsets,
                        std::uint32_t base, Numbers entries);

}  // namespace gpuidx::GPUIDX_SIMT
