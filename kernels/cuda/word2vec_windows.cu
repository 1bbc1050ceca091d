// A warp trains the windows of one stretch of text in order. Lane l owns columns l, l + 32, ... of
// every row, so loads coalesce and the lanes meet only to add up scores. A tile's 60 partial scores
// and its targets' column stay in registers, for any dimension. Warps share the rows without locks
// or atomics: sums of thousands of stale updates would overshoot, where overwriting only loses
// some.
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/word2vec_windows.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kWarp = 32;
constexpr unsigned kAllLanes = ~0U;
constexpr std::uint32_t kTilePairs = 2 * kWarp;
static_assert(kTileContexts * kTileTargets <= kTilePairs);
// With more, too few warps fit on a multiprocessor to hide the wait for memory.
constexpr std::size_t kMostCacheBytes = 16U << 10;

// Keeps each input row in shared memory for as long as a window can reach its word (FULL-W2V;
// Randall et al., 2021). Lane s looks after slot s. With no slots, rows stay in global memory.
class RowCache {
 public:
  __device__ RowCache(const DeviceWindows& windows, float* memory, std::uint32_t slots)
      : rows_(windows.input),
        stride_(windows.shape.stride()),
        dimension_(windows.shape.dimension),
        memory_(memory),
        slots_(slots) {}

  // One slot must be free, or hold the word.
  __device__ void admit(WordId word, std::uint32_t place) {
    if (slots_ == 0 || word == kBoundary) return;
    std::uint32_t holders = __ballot_sync(kAllLanes, word_ == word);
    if (holders == 0) {
      holders = __ballot_sync(kAllLanes, word_ == kBoundary);
      copy(rows_ + word * stride_, slot_row(lowest_bit(holders)));
    }
    if (threadIdx.x != lowest_bit(holders)) return;
    word_ = word;
    last_place_ = place;
  }

  __device__ void evict_before(std::uint32_t place) {
    const bool leaves = word_ != kBoundary && last_place_ < place;
    for (std::uint32_t slots = __ballot_sync(kAllLanes, leaves); slots != 0; slots &= slots - 1) {
      const std::uint32_t slot = lowest_bit(slots);
      copy(slot_row(slot), rows_ + __shfl_sync(kAllLanes, word_, slot) * stride_);
    }
    if (leaves) word_ = kBoundary;
  }

  __device__ float* operator[](WordId word) const {
    if (slots_ == 0) return rows_ + word * stride_;
    return slot_row(lowest_bit(__ballot_sync(kAllLanes, word_ == word)));
  }

 private:
  __device__ float* slot_row(std::uint32_t slot) const { return memory_ + slot * stride_; }

  __device__ void copy(const float* from, float* to) const {
    for (std::uint32_t i = threadIdx.x; i < dimension_; i += kWarp) {
      store_relaxed(to[i], load_relaxed(from[i]));
    }
  }

  float* rows_;
  std::size_t stride_;
  std::uint32_t dimension_;
  float* memory_;
  std::uint32_t slots_;
  WordId word_ = kBoundary;
  std::uint32_t last_place_ = 0;
};

// Adds up each value over the warp, in 62 shuffles for all 64: at each stage a lane hands half of
// its values to a partner. Lane l ends with totals 2l and 2l + 1 in the first two places.
template <std::uint32_t kDistance = kWarp / 2>
__device__ void add_across_lanes(float (&values)[kTilePairs]) {
  const bool is_upper = (threadIdx.x & kDistance) != 0;
#pragma unroll
  for (std::uint32_t i = 0; i < 2 * kDistance; ++i) {
    const float low = values[i];
    const float high = values[i + 2 * kDistance];
    const float given = __shfl_sync(kAllLanes, is_upper ? low : high, threadIdx.x ^ kDistance);
    values[i] = (is_upper ? high : low) + given;
  }
  if constexpr (kDistance > 1) add_across_lanes<kDistance / 2>(values);
}

struct Tile {
  float* contexts[kTileContexts];
  std::uint32_t count;
  std::size_t distance;  // from a context to where its change is added
  float* targets[kTileTargets];
  std::uint32_t trained;  // a bit for each target that is not a filler
};

struct WarpWindow {
  std::uint32_t first;  // of `contexts` + 1 entries, the centre among them
  std::uint32_t contexts;
  std::uint32_t centre;
  std::uint32_t place;  // the centre's, in its block
  BlockSettings block;
};

class WarpTrainer {
 public:
  __device__ WarpTrainer(const DeviceWindows& windows, std::uint32_t slots)
      : windows_(windows),
        gains_(shared_memory<float>()),
        cache_(windows, gains_ + kTilePairs, slots) {}

  // `scratch` has two rows.
  template <Architecture kArchitecture>
  __device__ Loss run(std::uint32_t begin, std::uint32_t end, float* scratch) {
    const std::uint32_t window = windows_.shape.window;
    std::uint32_t admitted = begin - min(begin, window);
    std::uint32_t block = find_range(windows_.starts, begin);
    for (std::uint32_t centre = begin; centre < end; ++centre) {
      cache_.evict_before(centre - min(centre, window));
      for (; admitted <= centre + window && admitted < windows_.entries.size(); ++admitted) {
        cache_.admit(windows_.entries[admitted], admitted);
      }
      if (windows_.entries[centre] == kBoundary) continue;
      while (windows_.starts[block + 1] <= centre) ++block;
      const WarpWindow found = window_at(centre, block);
      if (found.contexts == 0) continue;
      if constexpr (kArchitecture == Architecture::kSkipGram) {
        train_skip_gram(found);
      } else {
        train_cbow(found, scratch);
      }
    }
    cache_.evict_before(admitted);
    return loss_;
  }

 private:
  __device__ WarpWindow window_at(std::uint32_t centre, std::uint32_t block) const {
    const BlockSettings settings = windows_.blocks[block];
    const std::uint32_t place = centre - windows_.starts[block];
    const std::uint32_t reach = settings.choices.reach(place, windows_.shape.window);
    std::uint32_t first = centre;
    std::uint32_t last = centre;
    while (centre - first < reach && windows_.entries[first - 1] != kBoundary) --first;
    while (last - centre < reach && windows_.entries[last + 1] != kBoundary) ++last;
    return {first, last - first, centre, place, settings};
  }

  __device__ float* context_row(const WarpWindow& window, std::uint32_t context) const {
    const std::uint32_t place = window.first + context;
    return cache_[windows_.entries[place + (place >= window.centre ? 1 : 0)]];
  }

  // Lane k draws target `first` + k.
  __device__ void find_targets(const WarpWindow& window, std::uint32_t first, Tile& tile) const {
    const Word2vecShape& shape = windows_.shape;
    const WordId centre = windows_.entries[window.centre];
    const std::uint32_t number = first + threadIdx.x;
    WordId word = centre;
    if (threadIdx.x < kTileTargets && number != 0 && number <= shape.negatives) {
      const std::uint32_t draw =
          BlockChoices::noise_set(window.place) * shape.negatives + number - 1;
      word = window.block.choices.noise(draw, windows_.noise, shape.words);
    }
    tile.trained = __ballot_sync(kAllLanes, number == 0 || word != centre);
#pragma unroll
    for (std::uint32_t k = 0; k < kTileTargets; ++k) {
      tile.targets[k] = windows_.output + __shfl_sync(kAllLanes, word, k) * shape.stride();
    }
  }

  __device__ static void load_column(const Tile& tile, std::uint32_t i, float* column) {
#pragma unroll
    for (std::uint32_t k = 0; k < kTileTargets; ++k) column[k] = load_relaxed(tile.targets[k][i]);
  }

  __device__ void find_gains(const WarpWindow& window, const Tile& tile, bool has_centre) {
    float scores[kTilePairs] = {};
    for (std::uint32_t i = threadIdx.x; i < windows_.shape.dimension; i += kWarp) {
      float column[kTileTargets];
      load_column(tile, i, column);
#pragma unroll
      for (std::uint32_t c = 0; c < kTileContexts; ++c) {
        if (c >= tile.count) break;
        const float context = load_relaxed(tile.contexts[c][i]);
#pragma unroll
        for (std::uint32_t k = 0; k < kTileTargets; ++k) {
          scores[c * kTileTargets + k] += context * column[k];
        }
      }
    }
    add_across_lanes(scores);
#pragma unroll
    for (std::uint32_t own = 0; own < 2; ++own) {
      const std::uint32_t pair = 2 * threadIdx.x + own;
      const std::uint32_t k = pair % kTileTargets;
      const bool is_trained = pair / kTileTargets < tile.count && (tile.trained >> k & 1) != 0;
      const float truth = has_centre && k == 0 ? 1 : 0;
      gains_[pair] = is_trained ? pair_gain(scores[own], truth, window.block.rate) : 0;
      if (is_trained && window.block.choices.measures_loss(window.place)) {
        loss_ = loss_ + Loss{pair_loss(scores[own], truth), 1};
      }
    }
  }

  // A word may be in a tile twice, so each change is added to what is then in memory.
  __device__ void update(const Tile& tile) const {
    for (std::uint32_t i = threadIdx.x; i < windows_.shape.dimension; i += kWarp) {
      float column[kTileTargets];
      float changes[kTileTargets] = {};
      load_column(tile, i, column);
#pragma unroll
      for (std::uint32_t c = 0; c < kTileContexts; ++c) {
        if (c >= tile.count) break;
        const float context = load_relaxed(tile.contexts[c][i]);
        float change = 0;
#pragma unroll
        for (std::uint32_t k = 0; k < kTileTargets; ++k) {
          const float gain = gains_[c * kTileTargets + k];
          change += gain * column[k];
          changes[k] += gain * context;
        }
        add(tile.contexts[c][i + tile.distance], change);
      }
#pragma unroll
      for (std::uint32_t k = 0; k < kTileTargets; ++k) add(tile.targets[k][i], changes[k]);
    }
  }

  __device__ static void add(float& value, float change) {
    store_relaxed(value, load_relaxed(value) + change);
  }

  __device__ void train_tiles(const WarpWindow& window, Tile& tile) {
    for (std::uint32_t first = 0; first <= windows_.shape.negatives; first += kTileTargets) {
      find_targets(window, first, tile);
      find_gains(window, tile, first == 0);
      __syncwarp();
      update(tile);
      __syncwarp();
    }
  }

  __device__ void train_skip_gram(const WarpWindow& window) {
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      Tile tile{};
      tile.count = min(kTileContexts, window.contexts - first);
#pragma unroll
      for (std::uint32_t c = 0; c < kTileContexts; ++c) {
        if (c < tile.count) tile.contexts[c] = context_row(window, first + c);
      }
      train_tiles(window, tile);
    }
  }

  __device__ void train_cbow(const WarpWindow& window, float* mean) {
    const std::uint32_t dimension = windows_.shape.dimension;
    float* const change = mean + dimension;
    for (std::uint32_t i = threadIdx.x; i < dimension; i += kWarp) mean[i] = change[i] = 0;
    const float share = 1.0F / static_cast<float>(window.contexts);
    for (std::uint32_t c = 0; c < window.contexts; ++c) {
      const float* const row = context_row(window, c);
      for (std::uint32_t i = threadIdx.x; i < dimension; i += kWarp) {
        mean[i] += share * load_relaxed(row[i]);
      }
    }
    Tile tile{{mean}, 1, dimension, {}, 0};
    train_tiles(window, tile);
    for (std::uint32_t c = 0; c < window.contexts; ++c) {
      float* const row = context_row(window, c);
      for (std::uint32_t i = threadIdx.x; i < dimension; i += kWarp) add(row[i], change[i]);
    }
  }

  const DeviceWindows& windows_;
  float* gains_;
  RowCache cache_;
  Loss loss_;
};

template <Architecture kArchitecture>
__global__ void train_stretch(DeviceWindows windows, std::uint32_t slots, float* scratch,
                              DeviceSpan<Loss> losses) {
  const std::uint64_t entries = windows.entries.size();
  const std::uint32_t begin = entries * blockIdx.x / gridDim.x;
  const std::uint32_t end = entries * (blockIdx.x + 1) / gridDim.x;
  if constexpr (kArchitecture == Architecture::kCbow) {
    scratch += std::size_t{2} * windows.shape.dimension * blockIdx.x;
  }
  Loss loss = WarpTrainer(windows, slots).run<kArchitecture>(begin, end, scratch);
  for (std::uint32_t distance = kWarp / 2; distance > 0; distance /= 2) {
    loss = loss + Loss{__shfl_sync(kAllLanes, loss.sum, threadIdx.x ^ distance),
                       __shfl_sync(kAllLanes, loss.terms, threadIdx.x ^ distance)};
  }
  if (threadIdx.x == 0) losses[blockIdx.x] = loss;
}

}  // namespace

void train_windows(const Stream& stream, const DeviceWindows& windows, DeviceArray<float>& scratch,
                   DeviceSpan<Loss> losses) {
  const Word2vecShape& shape = windows.shape;
  const std::size_t row_bytes = shape.stride() * sizeof(float);
  std::uint32_t slots = 2 * shape.window + 1;
  if (slots > kWarp || slots * row_bytes > kMostCacheBytes) slots = 0;
  const Grid grid{losses.size(), kWarp, kTilePairs * sizeof(float) + slots * row_bytes};
  const bool is_cbow = shape.architecture == Architecture::kCbow;
  float* const rows = scratch.reset(is_cbow ? 2 * shape.dimension * grid.blocks : 0).data();
  auto* kernel = &train_stretch<Architecture::kSkipGram>;
  if (is_cbow) kernel = &train_stretch<Architecture::kCbow>;
  launch(stream, grid, kernel, windows, slots, rows, losses);
}

}  // namespace gpuidx::GPUIDX_SIMT
