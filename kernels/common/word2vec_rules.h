// word2vec's formulas and random choices, for both devices.
//
// A block of text is subsampled, and then each word that is left is the centre of a window. The
// window's targets are the centre and some noise words, which all its context words share (Ji et
// al., 2016). Skip-gram scores each context word's input row against each target's output row, and
// CBOW does so for the mean of those input rows. The work goes a tile at a time: all of a tile's
// scores, and then all of its updates.
//
// Every random choice is a function of the block's key and a place in it, and so is the same on any
// device and thread.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/common/host_device.h"
#include "kernels/common/permutation.h"
#include "kernels/common/word_id.h"

namespace gpuidx {

inline constexpr std::uint32_t kTileContexts = 10;
inline constexpr std::uint32_t kTileTargets = 6;

// The logistic function to within 0.001, by a Padé approximant of tanh that reaches 1 at kReach.
GPUIDX_HOST_DEVICE float logistic(float score) {
  constexpr float kReach = 3.6467F;
  const float half = 0.5F * score;
  const float below = half < kReach ? half : kReach;
  const float x = below > -kReach ? below : -kReach;
  const float square = x * x;
  const float odd = x * (945 + square * (105 + square));
  const float even = 945 + square * (420 + square * 15);
  return 0.5F + 0.5F * odd / even;
}

// Each of a scored pair's two rows gains this multiple of the other. `truth` is 1 for the centre
// and 0 for noise.
GPUIDX_HOST_DEVICE float pair_gain(float score, float truth, float rate) {
  return (truth - logistic(score)) * rate;
}

// The negative log of the probability that the score gives to the truth.
GPUIDX_HOST_DEVICE float pair_loss(float score, float truth) {
  return (score > 0 ? score : 0) - truth * score + log1pf(expf(-fabsf(score)));
}

// One column of Walker's alias table: it gives its own word for random bits below `share`.
struct NoiseColumn {
  std::uint32_t share;
  WordId alias;
};

// The choices for one block. `entry` is a place in it before subsampling, and `centre` one after;
// boundaries have places too.
class BlockChoices {
 public:
  // The windows of a run take turns with a few sets of noise words. So most noise rows are in the
  // cache, while windows that overlap still meet different ones.
  static constexpr std::uint32_t kRunWindows = 64;
  static constexpr std::uint32_t kRunSets = 16;

  GPUIDX_HOST_DEVICE BlockChoices(std::uint64_t key, std::uint32_t entries) : key_(key) {
    while (loss_mask_ < entries / kLossSamples) loss_mask_ = 2 * loss_mask_ + 1;
  }

  // `keep_up_to` is the word's chance, out of 2^32 - 1.
  GPUIDX_HOST_DEVICE bool keeps(std::uint32_t entry, std::uint32_t keep_up_to) const {
    return bits(Purpose::kKeep, entry) >> 32 <= keep_up_to;
  }

  // How far the window reaches on each side: from 1 to `window`.
  GPUIDX_HOST_DEVICE std::uint32_t reach(std::uint32_t centre, std::uint32_t window) const {
    return 1 + below(bits(Purpose::kReach, centre), window);
  }

  GPUIDX_HOST_DEVICE static std::uint32_t noise_set(std::uint32_t centre) {
    return centre / kRunWindows * kRunSets + centre % kRunSets;
  }

  // Set s of n words is draws [s * n, (s + 1) * n).
  GPUIDX_HOST_DEVICE WordId noise(std::uint32_t draw, const NoiseColumn* table,
                                  std::uint32_t words) const {
    const std::uint64_t random = bits(Purpose::kNoise, draw);
    const WordId word = below(random, words);
    const NoiseColumn column = table[word];
    const WordId choices[] = {column.alias, word};  // a branch would be a toss-up
    return choices[static_cast<std::uint32_t>(random) < column.share ? 1 : 0];
  }

  // The loss is dearer than the update, so it is taken from a sample of the windows.
  GPUIDX_HOST_DEVICE bool measures_loss(std::uint32_t centre) const {
    return (centre & loss_mask_) == 0;
  }

 private:
  enum class Purpose : std::uint8_t { kKeep, kReach, kNoise };
  static constexpr std::uint32_t kLossSamples = 128;

  GPUIDX_HOST_DEVICE std::uint64_t bits(Purpose purpose, std::uint32_t place) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return mix_bits(key_ + (static_cast<std::uint64_t>(purpose) << 32 | place) * kGoldenRatio);
  }

  GPUIDX_HOST_DEVICE static std::uint32_t below(std::uint64_t random, std::uint32_t limit) {
    return (random >> 32) * limit >> 32;
  }

  std::uint64_t key_;
  std::uint32_t loss_mask_ = 0;
};

}  // namespace gpuidx
