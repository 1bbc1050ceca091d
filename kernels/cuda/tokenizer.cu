// Three passes, a thread a lane: cut the runs into pieces, find each piece's tokens, count them.
// A thread leaves its lane only to follow something that no other thread follows, so the work is
// linear in the text.
#include <cub/block/block_scan.cuh>

#include "kernels/common/word_masks.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/tokenizer.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

using Text = DeviceSpan<const std::uint8_t>;
using TileScan = cub::BlockScan<std::uint32_t, kTileLanes>;

// A lane, from bit 1 on, with a byte of context on each side.
struct Window {
  ByteMasks<std::uint64_t> bytes;
  std::uint64_t newlines = 0;
  std::uint64_t leads = 0;  // may begin a character that is not ASCII

  __device__ void add(const CharTable& chars, std::uint32_t byte, std::uint32_t position) {
    using W = WordClass;
    const std::uint64_t bit = std::uint64_t{1} << position;
    const W c =
        byte < 0x80 ? static_cast<W>(chars.classes[byte] & CharTable::kClassMask) : W::kOther;
    if (c == W::kLetter) bytes.letter |= bit;
    if (c == W::kDigit) bytes.digit |= bit;
    if (c == W::kConnector) bytes.underscore |= bit;
    if (is_one_of(c, W::kMidLetter, W::kMidEither, W::kSingleQuote)) bytes.mid_letter |= bit;
    if (is_one_of(c, W::kMidNumber, W::kMidEither, W::kSingleQuote)) bytes.mid_number |= bit;
    if (is_one_of(c, W::kSingleQuote, W::kDoubleQuote)) bytes.quote |= bit;
    if (byte >= 0x80) bytes.non_ascii |= bit;
    if (byte >= 0xC0) leads |= bit;
    if (byte == '\n' || byte == '\r') newlines |= bit;
  }
};

__device__ std::uint32_t lane_bits(std::uint64_t window) {
  return static_cast<std::uint32_t>(window >> 1);
}

__device__ Window read_window(const CharTable& chars, Text text, std::uint32_t lane) {
  constexpr std::uint32_t kLoads = kLaneBytes / sizeof(uint4);
  Window window;
  if (lane > 0) window.add(chars, text[lane * kLaneBytes - 1], 0);
  std::uint32_t position = 1;
  for (std::uint32_t load = 0; load < kLoads; ++load) {
    const uint4 loaded = text.as<uint4>()[lane * kLoads + load];
    const std::uint32_t words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
    for (std::uint32_t i = 0; i < sizeof loaded; ++i) {
      window.add(chars, words[i / 4] >> (i % 4 * 8) & 0xFF, position++);
    }
  }
  window.add(chars, text[(lane + 1) * kLaneBytes], position);
  return window;
}

// No token grows into an ideograph or a separator, so a piece can start at any of them. This is
// what spreads a paragraph of Chinese, which is one run, over many threads.
__device__ std::uint32_t find_cuts(const CharTable& chars, const std::uint8_t* lane,
                                   std::uint32_t leads) {
  std::uint32_t cuts = 0;
  for (; leads != 0; leads &= leads - 1) {
    const std::uint32_t bit = lowest_bit(leads);
    const WordClass c = read_char(chars, lane + bit).word_class;
    if (is_one_of(c, WordClass::kOther, WordClass::kIdeograph)) cuts |= 1U << bit;
  }
  return cuts;
}

__global__ void find_pieces(CharTable chars, Text text, DeviceSpan<LaneRuns> runs,
                            DeviceSpan<LaneTokens> lanes) {
  const std::uint32_t lane = thread_index();
  const Window window = read_window(chars, text, lane);
  const RunMasks<std::uint64_t> found = find_runs(window.bytes);
  const std::uint32_t inside = lane_bits(found.inside);
  const std::uint32_t cuts = find_cuts(chars, &text[lane * kLaneBytes], lane_bits(window.leads));
  runs[lane] = {inside, lane_bits(found.irregular), cuts, lane_bits(window.newlines)};
  lanes[lane] = {};
}

struct Piece {
  std::uint32_t end;
  bool irregular;
};

// The byte at the end counts too: a piece that stops at a cut may end in punctuation.
__device__ Piece follow_piece(DeviceSpan<const LaneRuns> runs, std::uint32_t lane, LaneRuns run,
                              std::uint32_t bit) {
  std::uint32_t irregular = run.irregular & (~0U << bit);
  std::uint32_t stops = (~run.inside | run.cuts) & (~1U << bit);
  bool any_irregular = false;
  while (stops == 0) {
    any_irregular |= irregular != 0;
    run = runs[++lane];
    irregular = run.irregular;
    stops = ~run.inside | run.cuts;
  }
  const std::uint32_t through_stop = stops ^ (stops - 1);
  return {lane * kLaneBytes + lowest_bit(stops), any_irregular || (irregular & through_stop) != 0};
}

// A thread marks the tokens of the pieces that start in its lane.
__global__ void mark_tokens(CharTable chars, Text text, DeviceSpan<const LaneRuns> runs,
                            DeviceSpan<LaneTokens> lanes) {
  const std::uint32_t lane = thread_index();
  LaneTokens own{};
  const auto mark = [&](std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t begin_bit = 1U << begin % kLaneBytes;
    const std::uint32_t end_bit = 1U << end % kLaneBytes;
    if (end / kLaneBytes == lane) {
      own.begins |= begin_bit;
      own.ends |= end_bit;
    } else {
      atomicOr(&lanes[begin / kLaneBytes].begins, begin_bit);
      atomicOr(&lanes[end / kLaneBytes].ends, end_bit);
    }
  };

  const LaneRuns run = runs[lane];
  const std::uint32_t continued = lane > 0 ? runs[lane - 1].inside >> (kLaneBytes - 1) : 0;
  std::uint32_t starts = (run.inside & ~(run.inside << 1 | continued)) | run.cuts;
  for (; starts != 0; starts &= starts - 1) {
    const std::uint32_t begin = lane * kLaneBytes + lowest_bit(starts);
    const Piece piece = follow_piece(runs, lane, run, lowest_bit(starts));
    if (piece.irregular) {
      for_each_token(chars, text.data(), begin, piece.end, mark);
    } else {
      mark(begin, piece.end);
    }
  }
  atomicOr(&lanes[lane].begins, own.begins);
  atomicOr(&lanes[lane].ends, own.ends);
}

// Whether a token begins between the last newline and this lane.
__device__ bool line_has_token(DeviceSpan<const LaneRuns> runs, DeviceSpan<const LaneTokens> lanes,
                               std::uint32_t lane) {
  while (lane-- > 0) {
    const std::uint32_t begins = lanes[lane].begins;
    const std::uint32_t newlines = runs[lane].newlines;
    if ((begins | newlines) != 0) return begins > newlines;
  }
  return false;
}

__global__ void count_entries(DeviceSpan<const LaneRuns> runs, DeviceSpan<LaneTokens> lanes,
                              Numbers tile_sizes) {
  const std::uint32_t lane = thread_index();
  const std::uint32_t begins = lanes[lane].begins;
  const std::uint32_t newlines = runs[lane].newlines;
  // Adding a token's bit to the bytes that are not newlines carries into the next newline.
  const std::uint32_t carried = newlines != 0 && line_has_token(runs, lanes, lane) ? 1 : 0;
  const std::uint32_t line_ends = (~newlines + begins + carried) & newlines;

  std::uint32_t first_entry = 0;
  std::uint32_t total = 0;
  TileScan(*shared_memory<TileScan::TempStorage>())
      .ExclusiveSum(static_cast<std::uint32_t>(__popc(begins | line_ends)), first_entry, total);
  lanes[lane].line_ends = line_ends;
  lanes[lane].first_entry = first_entry;
  if (threadIdx.x == 0) tile_sizes[blockIdx.x] = total;
}

}  // namespace

Tokens Tokenizer::tokenize(Stream& stream, const CharTable& chars,
                           std::span<const std::uint8_t> host_text) {
  const auto size = static_cast<std::uint32_t>(host_text.size());
  const std::uint32_t tiles = size / kTileBytes + 1;  // so that the text's end is in one
  const auto text = stream.upload(host_text, text_.reset(tiles * kTileBytes + kLaneBytes));
  stream.fill_bytes(text.slice(size, text.size()), '\n');
  stream.stage_done("upload");

  const auto runs = runs_.reset(tiles * kTileLanes);
  const auto lanes = lanes_.reset(tiles * kTileLanes);
  const Numbers tile_starts = stream.zeroed(tile_starts_, tiles + 1);
  launch(stream, {tiles, kTileLanes}, find_pieces, chars, text, runs, lanes);
  launch(stream, {tiles, kTileLanes}, mark_tokens, chars, text, runs, lanes);
  launch(stream, {tiles, kTileLanes, sizeof(TileScan::TempStorage)}, count_entries, runs, lanes,
         tile_starts);
  exclusive_sum(stream, tile_starts);
  stream.stage_done("tokenize");
  return {text, lanes, tile_starts};
}

void offsets_to_entries(const Stream& stream, const Tokens& tokens, ConstNumbers offsets,
                        std::uint32_t base, Numbers entries) {
  for_each_index(stream, offsets.size(), [=] __device__(std::uint32_t i) {
    const std::uint32_t offset = offsets[i];
    const LaneTokens lane = tokens.lanes[offset / kLaneBytes];
    const std::uint32_t earlier = (1U << offset % kLaneBytes) - 1;
    entries[i] = base + tokens.tile_starts[offset / kTileBytes] + lane.first_entry +
                 __popc((lane.begins | lane.line_ends) & earlier);
  });
}

}  // namespace gpuidx::GPUIDX_SIMT
