// What the kernels that count pairs of words see of a chunk.
#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.h"
#include "kernels/pair_counter.h"

namespace gpuidx::GPUIDX_SIMT {

using PairSum = unsigned long long;  // the type that atomicAdd takes

// The centres of one band's windows, in order of their words.
struct BandWindows {
  Band band;
  std::uint32_t words;
  ConstNumbers entries;
  DeviceSpan<const std::uint64_t> weights;
  ConstNumbers rows;       // of each centre
  ConstNumbers positions;  // of each centre, in `entries`

  // Calls visit(column, distance - 1) for each of a centre's neighbours.
  template <class Visit>
  __device__ void for_each_neighbour(std::uint32_t centre, Visit visit) const {
    const std::uint32_t position = positions[centre];
    const std::uint32_t left = min(weights.size(), position);
    for (std::uint32_t i = 0; i < left && entries[position - 1 - i] != kBoundary; ++i) {
      visit(entries[position - 1 - i], i);
    }
    const std::uint32_t right = min(weights.size(), entries.size() - 1 - position);
    for (std::uint32_t i = 0; i < right && entries[position + 1 + i] != kBoundary; ++i) {
      visit(entries[position + 1 + i], i);
    }
  }
};

}  // namespace gpuidx::GPUIDX_SIMT
