// The cells of each chunk of a corpus that is too large to count at once, waiting on disk to be
// summed. A run is each band's cells, and then how far back from there each band begins and the
// last ends, in 64 bits. The cells are:
//
//   varint 0, varint row              before a row's cells, and at times again among them
//   varint column gap, varint sum     the first gap after a row is from column -1
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/train/ordered_pieces.h"
#include "engine/train/spool.h"
#include "kernels/cpu/row_accumulator.h"
#include "kernels/pair_counter.h"

namespace gpuidx {

// Gives one band of a matrix. Workers may call it at once.
using BandSource = std::function<void(std::size_t band, unsigned worker, const CellSink&)>;
using CellEncoder = std::function<void(std::span<const Cell>, ByteWriter&)>;

// How a matrix is shared among threads.
struct BandWork {
  std::size_t bands;
  unsigned workers;
  std::size_t buffer_bytes;

  // Encodes the bands in parallel and writes them in order.
  void write(const BandSource& source, const CellEncoder& encode, const WritePiece& out) const;
};

// Runs are kept in tiers of one file each. A tier with `fan_in` runs is merged into the next.
class CellRuns {
 public:
  static constexpr std::size_t kBytesPerOpenRun = std::size_t{8} << 10;

  CellRuns(std::uint32_t words, const BandWork& work, std::size_t fan_in,
           std::filesystem::path folder);

  void add(const BandSource& source);

  // Collective. Leaves each rank a stretch of the bands, with all the ranks' cells in them. The
  // stretches follow the ranks' order, and have about equal numbers of cells. Each rank's bands are
  // then numbered from 0.
  void deal(Cluster& cluster);

  const BandWork& work() const { return work_; }

  // The sum of all that was added. It lasts as long as this does, and nothing more may be added.
  BandSource sum();

 private:
  struct Tier {
    std::unique_ptr<Spool> file;
    std::vector<std::uint64_t> offset_tables;  // where each run's is
  };

  void make_room();
  Tier& open_tier(std::size_t tier);
  Tier take_as_one_run();
  void write_run(std::size_t tier, const BandSource& source);
  void promote(std::size_t tier);
  BandSource sum_of(std::size_t first_tier, std::size_t end_tier);

  std::uint32_t words_;
  BandWork work_;
  std::size_t fan_in_;
  std::filesystem::path folder_;
  std::vector<Tier> tiers_;
  std::vector<RowAccumulator> accumulators_;
};

}  // namespace gpuidx
