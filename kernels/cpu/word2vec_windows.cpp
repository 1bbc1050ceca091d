#include "kernels/cpu/word2vec_windows.h"

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/word2vec_windows.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/word2vec_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

// A window's size is random, so one jump on it costs less than a loop over it for each vector.
struct Unrolled {
  decltype(&update_tile<1>) update;
  decltype(&gather_rows<1>) gather;
  decltype(&scatter_row<1>) scatter;
};

template <std::uint32_t... kIndex>
constexpr auto unroll(std::integer_sequence<std::uint32_t, kIndex...> /*indices*/) {
  return std::array{
      Unrolled{update_tile<kIndex + 1>, gather_rows<kIndex + 1>, scatter_row<kIndex + 1>}...};
}
constexpr auto kUnrolled = unroll(std::make_integer_sequence<std::uint32_t, kTileContexts>());

// Up to a tile's worth of a window's context words.
struct Contexts {
  float* rows[kTileContexts];
  std::uint32_t count;

  const Unrolled& unrolled() const { return kUnrolled[count - 1]; }
};

struct Window {
  std::uint32_t first;  // of `contexts` + 1 entries, the centre among them
  std::uint32_t contexts;
  std::uint32_t centre;
};

class BlockTrainer {
 public:
  explicit BlockTrainer(const WindowWork& work) : work_(work) {}

  Loss run() {
    const WordId* const entries = work_.entries.data();
    for (std::uint32_t begin = 0; begin < work_.entries.size();) {
      std::uint32_t end = begin;
      while (entries[end] != kBoundary) ++end;
      for (std::uint32_t centre = begin; centre < end; ++centre) {
        prefetch_word(centre);
        const std::uint32_t reach = work_.choices.reach(centre, work_.shape.window);
        const std::uint32_t before = std::min(reach, centre - begin);
        const std::uint32_t after = std::min(reach, end - 1 - centre);
        if (before + after == 0) continue;
        const Window window{centre - before, before + after, centre};
        if (work_.shape.architecture == Architecture::kSkipGram) {
          train_skip_gram(window);
        } else {
          train_cbow(window);
        }
      }
      prefetch_word(end);
      begin = end + 1;
    }
    return loss_;
  }

 private:
  HWY_INLINE void prefetch(const float* row) const {
    for (std::size_t at = 0; at < work_.shape.dimension; at += Word2vecShape::kLineFloats) {
      __builtin_prefetch(row + at, 0, 2);  // as far as the second-level cache
    }
  }

  HWY_INLINE void prefetch_word(std::uint32_t centre) const {
    const std::uint32_t ahead = centre + std::min(work_.shape.window + 3, WindowWork::kLookAhead);
    const WordId word = work_.entries.data()[ahead];
    prefetch(work_.input_rows[ahead]);
    prefetch(work_.output[word == kBoundary ? 0 : word]);
  }

  // Keeps a run ahead. It comes in mid-step, since few misses can be under way at once.
  HWY_INLINE void prefetch_noise(std::uint32_t centre) {
    constexpr std::uint32_t kWindows = BlockChoices::kRunWindows;
    const std::uint32_t end =
        (centre + 1 + kWindows) * BlockChoices::kRunSets * set_size_ / kWindows;
    for (; prefetched_ < end; ++prefetched_) prefetch(work_.target_rows[prefetched_]);
  }

  // Fills every place, which takes no branch on the count.
  HWY_INLINE void find_contexts(Window window, std::uint32_t first, Contexts& contexts) const {
    contexts.count = std::min(kTileContexts, window.contexts - first);
#pragma GCC unroll 16
    for (std::uint32_t c = 0; c < kTileContexts; ++c) {
      const std::uint32_t place = window.first + first + c;
      contexts.rows[c] = work_.input_rows[place + (place >= window.centre ? 1 : 0)];
    }
  }

  // The window's targets from number `first` on. Number 0 is the centre, which is never noise.
  HWY_INLINE void find_targets(Window window, std::uint32_t first) {
    float* const centre = work_.output[work_.entries[window.centre]];
    float* const* const set =
        work_.target_rows + BlockChoices::noise_set(window.centre) * set_size_;
#pragma GCC unroll 16
    for (std::uint32_t k = 0; k < kTileTargets; ++k) {
      float* const row = set[first + k];
      targets_.rows[k] = row;
      targets_.rates.of[k] = row == centre || row == work_.filler ? 0 : work_.rate;
    }
    targets_.truths.of[0] = first == 0 ? 1 : 0;
    if (first != 0) return;
    targets_.rows[0] = centre;
    targets_.rates.of[0] = work_.rate;
  }

  HWY_NOINLINE void add_loss(const PerTarget* scores, std::uint32_t count) {
    for (std::uint32_t c = 0; c < count; ++c) {
      for (std::uint32_t k = 0; k < kTileTargets; ++k) {
        if (targets_.rates.of[k] == 0) continue;
        loss_.sum += pair_loss(scores[c].of[k], targets_.truths.of[k]);
        ++loss_.terms;
      }
    }
  }

  template <class Update>
  HWY_INLINE void train_rows(Window window, float* const* rows, std::uint32_t count,
                             Update update) {
    const std::size_t dimension = work_.shape.dimension;
    for (std::uint32_t first = 0; first <= work_.shape.negatives; first += kTileTargets) {
      PerTarget scores[kTileContexts];
      PerTarget gains[kTileContexts];
      find_targets(window, first);
      score_tile(rows, count, targets_, dimension, scores);
      find_gains(scores, count, targets_, gains);
      prefetch_noise(window.centre);
      update(rows, targets_, gains, dimension, work_.output.stride);
      if (work_.choices.measures_loss(window.centre)) add_loss(scores, count);
    }
  }

  HWY_INLINE void train_skip_gram(Window window) {
    Contexts contexts;
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      find_contexts(window, first, contexts);
      train_rows(window, contexts.rows, contexts.count, contexts.unrolled().update);
    }
  }

  // Every context word takes the whole change of their mean, as in the original word2vec.
  HWY_INLINE void train_cbow(Window window) {
    const std::size_t dimension = work_.shape.dimension;
    float* const mean = work_.scratch;
    float* const change = mean + work_.output.stride;
    std::fill_n(mean, 2 * work_.output.stride, 0.0F);
    const float share = 1.0F / static_cast<float>(window.contexts);
    Contexts contexts;
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      find_contexts(window, first, contexts);
      contexts.unrolled().gather(contexts.rows, share, dimension, mean);
    }
    train_rows(window, &mean, 1, update_tile<1, true>);
    for (std::uint32_t first = 0; first < window.contexts; first += kTileContexts) {
      if (window.contexts > kTileContexts) find_contexts(window, first, contexts);
      contexts.unrolled().scatter(change, dimension, contexts.rows);
    }
  }

  const WindowWork work_;
  const std::uint32_t set_size_ = WindowWork::set_size(work_.shape.negatives);
  std::uint32_t prefetched_ = 0;  // of the target rows
  Targets targets_{};
  Loss loss_;
};

Loss train_block(const WindowWork& work) { return BlockTrainer(work).run(); }

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(train_block);

Loss train_windows(const WindowWork& work) { return HWY_DYNAMIC_DISPATCH(train_block)(work); }

}  // namespace gpuidx
#endif
