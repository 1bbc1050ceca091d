// Reduces sorted blocks of (place, document) pairs to postings.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/posting_codec.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/sort.h"

namespace gpuidx::GPUIDX_SIMT {

// The blocks' postings, back to back. Each block is in order of place, then document.
struct PostingBlocks {
  ConstNumbers places;
  DeviceSpan<const Posting> postings;
  std::span<const std::uint32_t> ends;  // of each block, in host memory
  ConstNumbers list_sizes;              // for each place, over all the blocks
};

__device__ inline bool opens_list(ConstNumbers places, std::uint32_t i) {
  return i == 0 || places[i - 1] != places[i];
}

__device__ inline bool closes_list(ConstNumbers places, std::uint32_t i) {
  return i + 1 == places.size() || places[i + 1] != places[i];
}

class RunReducer {
 public:
  void start(const Stream& stream, std::uint32_t terms);

  // The block's documents all come after those of the blocks before.
  void add(Stream& stream, const Pairs& sorted);

  PostingBlocks blocks() const {
    return {places_.span(), postings_.span(), ends_, list_sizes_.span()};
  }

 private:
  DeviceArray<std::uint32_t> run_numbers_;
  DeviceArray<std::uint32_t> run_starts_;
  DeviceArray<std::uint32_t> places_;
  DeviceArray<Posting> postings_;
  DeviceArray<std::uint32_t> list_sizes_;
  std::vector<std::uint32_t> ends_;
};

}  // namespace gpuidx::GPUIDX_SIMT
