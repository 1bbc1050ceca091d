// Analogies share few words: the 19,544 of word2vec's set have 905. So each of those words is
// multiplied with the candidates once, and an analogy's score is then a sum of three products.
#include "kernels/cpu/analogy_search.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "kernels/common/parallel.h"
#include "kernels/cpu/huge_array.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/analogy_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;

// A panel is a few candidates, one in each lane of this many vectors.
constexpr std::size_t kPanelVectors = 8;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kPanel = kPanelVectors * kLanes;

void multiply(const float* row, const float* panel, std::size_t dimension, float* products) {
  const Floats tag;
  hn::Vec<Floats> sums[kPanelVectors];
#pragma GCC unroll 8
  for (auto& sum : sums) sum = hn::Zero(tag);
  for (std::size_t i = 0; i < dimension; ++i, panel += kPanel) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kPanelVectors; ++v) {
      sums[v] = hn::MulAdd(hn::Set(tag, row[i]), hn::Load(tag, panel + v * kLanes), sums[v]);
    }
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kPanelVectors; ++v) hn::Store(sums[v], tag, products + v * kLanes);
}

HWY_INLINE bool any_above(const float* a, const float* b, const float* c, float bar) {
  const Floats tag;
  auto highest = hn::Set(tag, bar);
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kPanel; at += kLanes) {
    const auto difference = hn::Sub(hn::Load(tag, b + at), hn::Load(tag, a + at));
    highest = hn::Max(highest, hn::Add(difference, hn::Load(tag, c + at)));
  }
  return !hn::AllFalse(tag, hn::Gt(highest, hn::Set(tag, bar)));
}

void solve_batch(const Candidates& candidates, std::span<const Analogy> analogies,
                 WordId* answers) {
  std::unordered_map<WordId, std::uint32_t> slot_of;
  std::vector<std::array<std::uint32_t, 3>> slots(analogies.size());
  std::vector<WordId> words;
  for (std::size_t i = 0; i < 3 * analogies.size(); ++i) {
    const auto [entry, is_new] = slot_of.emplace(analogies[i / 3][i % 3], words.size());
    if (is_new) words.push_back(entry->first);
    slots[i / 3][i % 3] = entry->second;
  }

  const std::size_t dimension = candidates.dimension;
  const HugeArray<float> panel(dimension * kPanel);
  const HugeArray<float> products(words.size() * kPanel);
  std::vector<float> best(analogies.size(), -std::numeric_limits<float>::infinity());
  for (std::size_t first = 0; first < candidates.word_of.size(); first += kPanel) {
    const std::size_t count = std::min(kPanel, candidates.word_of.size() - first);
    for (std::size_t lane = 0; lane < count; ++lane) {
      const float* const row = candidates.rows + (first + lane) * dimension;
      for (std::size_t i = 0; i < dimension; ++i) panel[i * kPanel + lane] = row[i];
    }
    for (std::size_t slot = 0; slot < words.size(); ++slot) {
      multiply(candidates.rows + words[slot] * dimension, panel.data(), dimension,
               &products[slot * kPanel]);
    }
    for (std::size_t i = 0; i < analogies.size(); ++i) {
      const float* const a = &products[slots[i][0] * kPanel];
      const float* const b = &products[slots[i][1] * kPanel];
      const float* const c = &products[slots[i][2] * kPanel];
      if (!any_above(a, b, c, best[i])) continue;
      for (std::size_t lane = 0; lane < count; ++lane) {
        const float score = b[lane] - a[lane] + c[lane];
        const WordId word = candidates.word_of[first + lane];
        if (score <= best[i] || std::ranges::count(analogies[i], word) > 0) continue;
        best[i] = score;
        answers[i] = word;
      }
    }
  }
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(solve_batch);

std::vector<WordId> solve_analogies(const Candidates& candidates,
                                    std::span<const Analogy> analogies, unsigned threads) {
  // Keeps a batch's products small, even if its words all differ.
  constexpr std::size_t kLargestBatch = 8192;
  const std::size_t batches = threads * (analogies.size() / threads / kLargestBatch + 1);
  std::vector<WordId> answers(analogies.size(), kNoAnswer);
  run_in_parallel(batches, threads, [&](std::size_t batch) {
    const std::size_t begin = analogies.size() * batch / batches;
    const std::size_t end = analogies.size() * (batch + 1) / batches;
    if (begin == end) return;
    HWY_DYNAMIC_DISPATCH(solve_batch)
    (candidates, analogies.subspan(begin, end - begin), &answers[begin]);
  });
  return answers;
}

}  // namespace gpuidx
#endif
