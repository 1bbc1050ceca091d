// The co-occurrence matrix of a corpus of any size, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/train/cell_runs.h"
#include "engine/train/corpus.h"
#include "kernels/pair_counter.h"

namespace gpuidx {

using MakePairCounter = std::function<std::unique_ptr<PairCounter>(PairCounterOptions)>;

struct PairDevice {
  MakePairCounter make = make_cpu_pair_counter;
  std::uint64_t gpu_bytes = 0;  // of each one's own memory; 0 for the CPU
  unsigned gpus = 0;
};

// How the work is cut up, which never changes the result.
struct CountPlan {
  unsigned workers;
  std::uint32_t chunk_entries;
  std::uint32_t band_cells;  // the most in a band, unless one row has more
  std::size_t buffer_bytes;
  std::size_t fan_in;

  // `memory` must be at least least_memory().
  static CountPlan make(std::uint32_t words, std::uint64_t memory, unsigned threads,
                        const PairDevice& device);
  static std::uint64_t least_memory(std::uint64_t words);
};

// Hears how much of a stage is done, from one thread at a time.
using StageProgress =
    std::function<void(std::string_view stage, std::uint64_t done, std::uint64_t total)>;

struct CellCount {
  const Corpus& corpus;
  const Vocabulary& vocabulary;
  const std::vector<std::uint64_t>& weights;
  MakePairCounter make_counter;
  CountPlan plan;
  std::filesystem::path folder;  // for temporary files
  StageProgress progress;

  // Encodes the cells in parallel, and writes them by row and then by column. It is collective in
  // the corpus's cluster, until the first cell is written; each rank's rows follow the last rank's.
  void write(const CellEncoder& encode, const std::function<void(std::string_view)>& out) const;
};

}  // namespace gpuidx
