// Counting which words occur near each other, on any device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/common/word_id.h"

namespace gpuidx {

// A cell of the co-occurrence matrix. Sums are of integer weights, and so the same in any order.
struct Cell {
  WordId row;
  WordId column;
  std::uint64_t sum;

  bool operator==(const Cell&) const = default;
};

// Takes cells by row and then by column, at most kCellBatch at a time. None has a sum of 0.
using CellSink = std::function<void(std::span<const Cell>)>;
inline constexpr std::size_t kCellBatch = 1024;

// Consecutive rows that are counted in one go.
struct Band {
  WordId first_row;
  WordId end_row;
};

// A stretch of a stream of words. Only entries [first, end) are centres of windows; the rest are
// there as their neighbours. There are fewer than 2^31.
struct PairChunk {
  std::span<const WordId> entries;
  std::uint32_t first;
  std::uint32_t end;
};

struct PairCounterOptions {
  std::uint32_t words;
  std::vector<std::uint64_t> weights;  // of a neighbour at distance 1, 2, ...; none is 0
  unsigned workers;
};

// Adds weights[d - 1] to the cell (centre, neighbour) for each neighbour at distance d on either
// side of a centre, up to the nearest boundary.
class PairCounter {
 public:
  virtual ~PairCounter() = default;

  // The entries must last until the next load().
  virtual void load(const PairChunk& chunk) = 0;

  // Gives the chunk's cells in these rows. Workers may call it at once, each with its own number.
  // A GPU needs memory for the lesser of the band's pairs and its rows times the words.
  virtual void count(Band band, unsigned worker, const CellSink& sink) = 0;
};

std::unique_ptr<PairCounter> make_cpu_pair_counter(PairCounterOptions options);

}  // namespace gpuidx
