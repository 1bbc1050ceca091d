// The arithmetic of word2vec on the CPU: the windows of one subsampled block, in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/word2vec_trainer.h"

namespace gpuidx {

// A matrix as one thread sees it: the first rows are its own copies.
struct ThreadRows {
  float* shared;
  float* own;
  std::uint32_t own_count;
  std::size_t stride;

  [[gnu::always_inline]] float* operator[](WordId word) const {
    return (word < own_count ? own : shared) + word * stride;
  }
};

struct WindowWork {
  // This many boundaries follow the entries, each with a row, and a run's sets follow the noise.
  static constexpr std::uint32_t kLookAhead = 16;

  // The places in a set of targets, which fill whole tiles.
  static std::uint32_t set_size(std::uint32_t negatives) {
    return (negatives / kTileTargets + 1) * kTileTargets;
  }

  Word2vecShape shape;
  std::span<const WordId> entries;
  float* const* input_rows;   // for each entry
  float* const* target_rows;  // for each set: a place for the centre, the noise, and fillers
  ThreadRows output;
  BlockChoices choices;
  float rate;
  float* filler;   // a row of zeros, for places with no word
  float* scratch;  // two rows
};

Loss train_windows(const WindowWork& work);

}  // namespace gpuidx
