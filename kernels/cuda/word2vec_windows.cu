// A warp trains the windows of one stretch of text in order, a tile at a time.
#include "kernels/cuda/word2vec_tile.h"
#include "kernels/cuda/word2vec_windows.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// How many quads of a row each lane has.
__host__ __device__ std::uint32_t count_turns(const Word2vecShape& shape) {
  return divide_up(shape.dimension, kWarpLanes * Quad::kFloats);
}

struct WarpWindow {
  std::uint32_t first;  // of `contexts` + 1 entries, the centre among them
  std::uint32_t contexts;
  std::uint32_t centre;
  std::uint32_t place;  // the centre's, in its block
};

// Trains windows of one block.
class WarpTrainer {
 public:
  __device__ WarpTrainer(const DeviceWindows& windows, std::uint32_t block, Loss& loss)
      : windows_(windows),
        turns_(count_turns(windows.shape)),
        start_(windows.starts[block]),
        end_(windows.starts[block + 1]),
        block_(windows.blocks[block]),
        loss_(loss) {}

  // Takes those of the centres [first, end) that are in the block. `scratch` has two rows.
  template <Architecture kArchitecture>
  __device__ void run(std::uint32_t first, std::uint32_t end, Quad* scratch) {
    for (std::uint32_t centre = first > start_ ? first : start_; centre < min(end, end_);
         ++centre) {
      if (windows_.entries[centre] == kBoundary) continue;
      const WarpWindow window = window_at(centre);
      if (window.contexts == 0) continue;
      if constexpr (kArchitecture == Architecture::kSkipGram) {
        train_skip_gram(window);
      } else {
        train_cbow(window, scratch);
      }
    }
  }

 private:
  __device__ WarpWindow window_at(std::uint32_t centre) const {
    const std::uint32_t place = centre - start_;
    const std::uint32_t reach = block_.choices.reach(place, windows_.shape.window);
    const std::uint32_t before = count_words(centre, -1, min(reach, place));
    const std::uint32_t after = count_words(centre, +1, min(reach, end_ - 1 - centre));
    return {centre - before, before + after, centre, place};
  }

  // On one side of the centre, up to a boundary.
  __device__ std::uint32_t count_words(std::uint32_t centre, int step, std::uint32_t most) const {
    for (std::uint32_t passed = 0;; passed += kWarpLanes) {
      const std::uint32_t distance = passed + threadIdx.x + 1;
      const bool stops = distance > most || windows_.entries[centre + step * distance] == kBoundary;
      const std::uint32_t lanes = __ballot_sync(kWholeWarp, stops);
      if (lanes != 0) return passed + lowest_bit(lanes);
    }
  }

  __device__ TileRows<kTileContexts> find_contexts(const WarpWindow& window,
                                                   std::uint32_t first) const {
    const std::uint32_t count = min(kTileContexts, window.contexts - first);
    const std::uint32_t place = window.first + first + min(threadIdx.x, count - 1);
    const WordId word = windows_.entries[place + (place >= window.centre ? 1 : 0)];
    return {windows_, windows_.input, word, count, block_.rate};
  }

  // Lane k draws target `first` + k. Number 0 is the centre.
  __device__ TileTargets find_targets(const WarpWindow& window, std::uint32_t first) const {
    const Word2vecShape& shape = windows_.shape;
    const WordId centre = windows_.entries[window.centre];
    const std::uint32_t count = min(kTileTargets, shape.negatives + 1 - first);
    const std::uint32_t number = first + threadIdx.x;
    WordId word = centre;
    if (threadIdx.x < count && number != 0) {
      const std::uint32_t draw =
          BlockChoices::noise_set(window.place) * shape.negatives + number - 1;
      word = block_.choices.noise(draw, windows_.noise, shape.words);
    }
    return {{windows_, windows_.output, word, count, block_.rate},
            __ballot_sync(kWholeWarp, number == 0 || word != centre),
            first == 0};
  }

  template <class Contexts>
  __device__ void train_tiles(const WarpWindow& window, Contexts& contexts) {
    const bool measures_loss = block_.choices.measures_loss(window.place);
    for (std::uint32_t first = 0; first <= windows_.shape.negatives; first += kTileTargets) {
      TileTargets targets = find_targets(window, first);
      loss_ = loss_ + Tile<Contexts>(contexts, targets, turns_).train(block_.rate, measures_loss);
    }
  }

  __device__ void train_skip_gram(const WarpWindow& window) {
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      auto contexts = find_contexts(window, first);
      train_tiles(window, contexts);
    }
  }

  // Calls visit(rows, at) for each tile of the contexts and each of this lane's quads.
  template <class Visit>
  __device__ void for_each_context(const WarpWindow& window, Visit visit) const {
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      auto contexts = find_contexts(window, first);
      for (std::uint32_t turn = 0; turn < turns_; ++turn) {
        visit(contexts, turn * kWarpLanes + threadIdx.x);
      }
    }
  }

  __device__ void train_cbow(const WarpWindow& window, Quad* mean) {
    Quad* const change = mean + turns_ * kWarpLanes;
    for (std::uint32_t at = threadIdx.x; at < 2 * turns_ * kWarpLanes; at += kWarpLanes) {
      mean[at] = {};
    }
    const float share = 1.0F / static_cast<float>(window.contexts);
    for_each_context(window, [&](auto& contexts, std::uint32_t at) {
      contexts.load(at);
      Quad sum = mean[at];
#pragma unroll
      for (std::uint32_t c = 0; c < kTileContexts; ++c) sum.add_multiple(share, contexts[c]);
      mean[at] = sum;
    });
    MeanRow row(mean, change);
    train_tiles(window, row);
    for_each_context(
        window, [&](auto& contexts, std::uint32_t at) { contexts.add_to_all(at, change[at]); });
  }

  const DeviceWindows& windows_;
  std::uint32_t turns_;
  std::uint32_t start_;
  std::uint32_t end_;
  BlockSettings block_;
  Loss& loss_;
};

template <Architecture kArchitecture>
__global__ void train_stretch(DeviceWindows windows, Quad* scratch, DeviceSpan<Loss> losses) {
  const std::uint64_t entries = windows.starts[windows.blocks.size()];
  const std::uint32_t first = entries * blockIdx.x / gridDim.x;
  const std::uint32_t end = entries * (blockIdx.x + 1) / gridDim.x;
  if constexpr (kArchitecture == Architecture::kCbow) {
    scratch += std::size_t{2} * count_turns(windows.shape) * kWarpLanes * blockIdx.x;
  }
  Loss loss;
  for (std::uint32_t block = find_range(windows.starts, first); windows.starts[block] < end;
       ++block) {
    WarpTrainer(windows, block, loss).run<kArchitecture>(first, end, scratch);
  }
  for (std::uint32_t distance = kWarpLanes / 2; distance > 0; distance /= 2) {
    loss = loss + Loss{__shfl_sync(kWholeWarp, loss.sum, threadIdx.x ^ distance),
                       __shfl_sync(kWholeWarp, loss.terms, threadIdx.x ^ distance)};
  }
  if (threadIdx.x == 0) losses[blockIdx.x] = losses[blockIdx.x] + loss;
}

}  // namespace

void train_windows(const Stream& stream, const DeviceWindows& windows, DeviceArray<float>& scratch,
                   DeviceSpan<Loss> losses) {
  const bool is_cbow = windows.shape.architecture == Architecture::kCbow;
  const std::uint32_t row_floats = count_turns(windows.shape) * kWarpLanes * Quad::kFloats;
  float* const rows = scratch.reset(is_cbow ? 2 * row_floats * losses.size() : 0).data();
  auto* kernel = &train_stretch<Architecture::kSkipGram>;
  if (is_cbow) kernel = &train_stretch<Architecture::kCbow>;
  launch(stream, {losses.size(), kWarpLanes}, kernel, windows, reinterpret_cast<Quad*>(rows),
         losses);
}

}  // namespace gpuidx::GPUIDX_SIMT
