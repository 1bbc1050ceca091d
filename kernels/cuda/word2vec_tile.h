// A warp's work on one tile of word2vec. Lane l owns quads l, l + 32, ... of every row, so accesses
// coalesce and the lanes meet only to add up scores. The rows are loaded together into registers,
// and their changes are added atomically, so a warp waits for memory once a tile and loses nothing.
#pragma once

#include "kernels/cuda/quad.h"
#include "kernels/cuda/word2vec_windows.h"

namespace gpuidx::GPUIDX_SIMT {

// Up to kMost words' rows of a matrix. Lanes that are past a row's end hold zeros.
template <std::uint32_t kMost>
class TileRows {
 public:
  static constexpr std::uint32_t kMostRows = kMost;

  // Lane r gives the word of row r.
  __device__ TileRows(const DeviceWindows& windows, const SharedRows& matrix, WordId word,
                      std::uint32_t count, float rate)
      : count_(count), quads_(divide_up(windows.shape.dimension, Quad::kFloats)) {
    const auto stride = static_cast<std::uint32_t>(windows.shape.stride());
    bool is_repeat = false;
#pragma unroll
    for (std::uint32_t r = 0; r < kMost; ++r) {
      const WordId other = __shfl_sync(kWholeWarp, word, r);
      rows_[r] = reinterpret_cast<Quad*>(matrix.values + std::size_t{other} * stride);
      is_repeat |= other == word && r < threadIdx.x;
    }
    repeats_ = __ballot_sync(kWholeWarp, is_repeat);
    if (threadIdx.x < count) crowding_ = rate * matrix.crowding[word];
  }

  __device__ std::uint32_t count() const { return count_; }
  __device__ const Quad& operator[](std::uint32_t r) const { return values_[r]; }

  __device__ void load(std::uint32_t at) {
    at_ = at;
#pragma unroll
    for (std::uint32_t r = 0; r < kMost; ++r) {
      values_[r] = r < count_ && at < quads_ ? load_relaxed(rows_[r][at]) : Quad{};
    }
  }

  // Takes in what was added to an earlier row of the same word.
  __device__ void refresh(std::uint32_t r) {
    if ((repeats_ >> r & 1) != 0 && at_ < quads_) values_[r] = load_relaxed(rows_[r][at_]);
  }

  __device__ void add(std::uint32_t r, const Quad& change) const {
    const float share = __shfl_sync(kWholeWarp, crowding_ > 1 ? __fdividef(1, crowding_) : 1, r);
    if (at_ < quads_) add_atomically(rows_[r][at_], share * change);
  }

  __device__ void add_to_all(std::uint32_t at, Quad change) {
    at_ = at;
#pragma unroll
    for (std::uint32_t r = 0; r < kMost; ++r) {
      if (r < count_) add(r, change);
    }
  }

 private:
  std::uint32_t count_;
  std::uint32_t quads_;
  std::uint32_t repeats_;
  std::uint32_t at_ = 0;
  float crowding_ = 0;
  Quad* rows_[kMost];
  Quad values_[kMost];
};

// CBOW's only context, and the sum of its changes, in memory of the warp's own.
class MeanRow {
 public:
  static constexpr std::uint32_t kMostRows = 1;

  // Each has a quad for every lane of every turn.
  __device__ MeanRow(const Quad* mean, Quad* change) : mean_(mean), change_(change) {}

  __device__ static std::uint32_t count() { return 1; }
  __device__ const Quad& operator[](std::uint32_t /*row*/) const { return value_; }

  __device__ void load(std::uint32_t at) {
    at_ = at;
    value_ = mean_[at];
  }

  __device__ static void refresh(std::uint32_t /*row*/) {}
  __device__ void add(std::uint32_t /*row*/, const Quad& change) const {
    change_[at_].add_multiple(1, change);
  }

 private:
  const Quad* mean_;
  Quad* change_;
  std::uint32_t at_ = 0;
  Quad value_{};
};

// Gives lane l the sum of values[l % kCount] over the warp. At each stage a lane hands half of its
// values to a partner, so 32 sums take 31 shuffles.
template <std::uint32_t kCount>
__device__ float add_across_lanes(float* values) {
  constexpr std::uint32_t kHalf = kCount / 2;
  const bool is_upper = (threadIdx.x & kHalf) != 0;
#pragma unroll
  for (std::uint32_t i = 0; i < kHalf; ++i) {
    const float low = values[i];
    const float high = values[i + kHalf];
    const float given = __shfl_sync(kWholeWarp, is_upper ? low : high, threadIdx.x ^ kHalf);
    values[i] = (is_upper ? high : low) + given;
  }
  if constexpr (kHalf > 1) add_across_lanes<kHalf>(values);
  return values[0];
}

struct TileTargets {
  TileRows<kTileTargets> rows;
  std::uint32_t trained;  // a bit for each that is not the centre drawn as noise
  bool has_centre;        // as the first
};

template <class Contexts>
class Tile {
 public:
  __device__ Tile(Contexts& contexts, TileTargets& targets, std::uint32_t turns)
      : contexts_(contexts), targets_(targets), turns_(turns) {}

  // Gives this lane's part of the loss, if it is measured.
  __device__ Loss train(float rate, bool measures_loss) {
    float scores[kGroups][kGroupPlaces] = {};
    for (std::uint32_t turn = 0; turn < turns_; ++turn) {
      load(turn);
      add_scores(scores);
    }
#pragma unroll
    for (std::uint32_t group = 0; group < kGroups; ++group) {
      if (group * kGroupContexts >= contexts_.count()) break;
      find_gains(group, scores[group], rate, measures_loss);
    }
    update();  // the last turn's quads, which are still at hand
    for (std::uint32_t turn = 0; turn + 1 < turns_; ++turn) {
      load(turn);
      update();
    }
    return loss_;
  }

 private:
  // The contexts go in groups, whose pairs have a lane each.
  static constexpr std::uint32_t kGroupContexts = kWarpLanes / kTileTargets;
  static constexpr std::uint32_t kGroups = (Contexts::kMostRows - 1) / kGroupContexts + 1;
  static constexpr std::uint32_t kGroupPlaces = Contexts::kMostRows == 1 ? 8 : kWarpLanes;

  __device__ static std::uint32_t lane_of(std::uint32_t context, std::uint32_t target) {
    return context % kGroupContexts * kTileTargets + target;
  }

  __device__ void load(std::uint32_t turn) {
    contexts_.load(turn * kWarpLanes + threadIdx.x);
    targets_.rows.load(turn * kWarpLanes + threadIdx.x);
  }

  __device__ void add_scores(float (&scores)[kGroups][kGroupPlaces]) const {
#pragma unroll
    for (std::uint32_t c = 0; c < Contexts::kMostRows; ++c) {
      if (c >= contexts_.count()) break;
#pragma unroll
      for (std::uint32_t k = 0; k < kTileTargets; ++k) {
        float& score = scores[c / kGroupContexts][lane_of(c, k)];
        score = add_dot(score, contexts_[c], targets_.rows[k]);
      }
    }
  }

  __device__ void find_gains(std::uint32_t group, float* scores, float rate, bool measures_loss) {
    float score = add_across_lanes<kGroupPlaces>(scores);
#pragma unroll
    for (std::uint32_t distance = kGroupPlaces; distance < kWarpLanes; distance *= 2) {
      score += __shfl_sync(kWholeWarp, score, threadIdx.x ^ distance);
    }
    const std::uint32_t k = threadIdx.x % kTileTargets;
    const std::uint32_t contexts = min(contexts_.count() - group * kGroupContexts, kGroupContexts);
    const bool is_trained = threadIdx.x < contexts * kTileTargets && (targets_.trained >> k & 1);
    const float truth = targets_.has_centre && k == 0 ? 1 : 0;
    gains_[group] = is_trained ? pair_gain(score, truth, rate) : 0;
    if (is_trained && measures_loss) loss_ = loss_ + Loss{pair_loss(score, truth), 1};
  }

  __device__ void update() {
    Quad changes[kTileTargets] = {};
#pragma unroll
    for (std::uint32_t c = 0; c < Contexts::kMostRows; ++c) {
      if (c >= contexts_.count()) break;
      contexts_.refresh(c);
      Quad change{};
#pragma unroll
      for (std::uint32_t k = 0; k < kTileTargets; ++k) {
        const float gain = __shfl_sync(kWholeWarp, gains_[c / kGroupContexts], lane_of(c, k));
        change.add_multiple(gain, targets_.rows[k]);
        changes[k].add_multiple(gain, contexts_[c]);
      }
      contexts_.add(c, change);
    }
#pragma unroll
    for (std::uint32_t k = 0; k < kTileTargets; ++k) {
      if (k < targets_.rows.count()) targets_.rows.add(k, changes[k]);
    }
  }

  Contexts& contexts_;
  TileTargets& targets_;
  std::uint32_t turns_;
  float gains_[kGroups] = {};
  Loss loss_;
};

}  // namespace gpuidx::GPUIDX_SIMT
