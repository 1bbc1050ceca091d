// One tile of word2vec as two small matrix products, sized for 16 vector registers. Rows are
// aligned, and zero from the dimension to the end of their last vector.
#if defined(GPUIDX_WORD2VEC_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUIDX_WORD2VEC_TILE_INL_H
#undef GPUIDX_WORD2VEC_TILE_INL_H
#else
#define GPUIDX_WORD2VEC_TILE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/common/word2vec_rules.h"

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
inline constexpr std::size_t kLanes = hn::MaxLanes(Floats());

// A number for each of a tile's targets, and spare ones that round it up to a vector.
inline constexpr std::uint32_t kTargetSlots = 8;
struct alignas(32) PerTarget {
  float of[kTargetSlots];
};

// A place with no target has any row and a rate of 0.
struct Targets {
  float* rows[kTileTargets];
  PerTarget truths;
  PerTarget rates;
};

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE void store_totals(const Vector (&sums)[kTileTargets], PerTarget& totals) {
  totals = {};
  for (std::uint32_t k = 0; k < kTileTargets; ++k) totals.of[k] = hn::GetLane(sums[k]);
}
#else
// Half the lanes of the result add up to a's total and half to b's, in units of `Unit`.
template <class Unit>
HWY_INLINE Vector merge(Vector a, Vector b) {
  const hn::Repartition<Unit, Floats> units;
  const auto low = hn::InterleaveLower(units, hn::BitCast(units, a), hn::BitCast(units, b));
  const auto high = hn::InterleaveUpper(units, hn::BitCast(units, a), hn::BitCast(units, b));
  return hn::Add(hn::BitCast(Floats(), low), hn::BitCast(Floats(), high));
}

template <class Tag>
HWY_INLINE auto fold_to_four(Tag tag, hn::Vec<Tag> v) {
  if constexpr (hn::MaxLanes(tag) == 4) {
    return v;
  } else {
    const hn::Half<Tag> half;
    return fold_to_four(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

HWY_INLINE void store_totals(const Vector (&sums)[kTileTargets], PerTarget& totals) {
  const Vector last = merge<float>(sums[4], sums[5]);
  const auto low = fold_to_four(
      Floats(), merge<double>(merge<float>(sums[0], sums[1]), merge<float>(sums[2], sums[3])));
  const auto high = fold_to_four(Floats(), merge<double>(last, last));
  const hn::CappedTag<float, kTargetSlots> slots;
#if HWY_MAX_BYTES >= 32
  hn::Store(hn::Combine(slots, high, low), slots, totals.of);  // whole, as it will be loaded
#else
  hn::Store(low, slots, totals.of);
  hn::Store(high, slots, totals.of + 4);
#endif
}
#endif

// Left to itself the compiler loads a vector again for each use, and loads are then the limit.
HWY_INLINE Vector in_register(Vector v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(v.raw));
#endif
  return v;
}

template <std::uint32_t kCount>
HWY_INLINE void score_rows(float* const* contexts, const Targets& targets, std::size_t dimension,
                           PerTarget* scores) {
  const Floats tag;
  Vector sums[kCount][kTileTargets];
#pragma GCC unroll 16
  for (std::uint32_t i = 0; i < kCount * kTileTargets; ++i) {
    sums[i / kTileTargets][i % kTileTargets] = hn::Zero(tag);
  }
  for (std::size_t at = 0; at < dimension; at += kLanes) {
    Vector column[kCount];
#pragma GCC unroll 16
    for (std::uint32_t c = 0; c < kCount; ++c) column[c] = hn::Load(tag, contexts[c] + at);
#pragma GCC unroll 16
    for (std::uint32_t k = 0; k < kTileTargets; ++k) {
      const Vector target = in_register(hn::Load(tag, targets.rows[k] + at));
#pragma GCC unroll 16
      for (std::uint32_t c = 0; c < kCount; ++c)
        sums[c][k] = hn::MulAdd(column[c], target, sums[c][k]);
    }
  }
#pragma GCC unroll 16
  for (std::uint32_t c = 0; c < kCount; ++c) store_totals(sums[c], scores[c]);
}

// Not inlined, since it needs every register.
HWY_NOINLINE inline void score_tile(float* const* contexts, std::uint32_t count,
                                    const Targets& targets, std::size_t dimension,
                                    PerTarget* scores) {
  std::uint32_t c = 0;
  for (; c + 2 <= count; c += 2) score_rows<2>(contexts + c, targets, dimension, scores + c);
  if (c < count) score_rows<1>(contexts + c, targets, dimension, scores + c);
}

HWY_INLINE void find_gains(const PerTarget* scores, std::uint32_t count, const Targets& targets,
                           PerTarget* gains) {
  for (std::uint32_t c = 0; c < count; ++c) {
#pragma omp simd
    for (std::uint32_t k = 0; k < kTargetSlots; ++k) {
      gains[c].of[k] = pair_gain(scores[c].of[k], targets.truths.of[k], targets.rates.of[k]);
    }
  }
}

// The contexts' changes go in place or, if `kApart`, `distance` further on. A word may be there
// twice, so each change is added to what is then in memory.
template <std::uint32_t kCount, bool kApart = false>
HWY_NOINLINE void update_tile(float* const* context_rows, const Targets& targets,
                              const PerTarget* gains, std::size_t dimension, std::size_t distance) {
  const Floats tag;
  // Copies, which the compiler need not load again after each store.
  float* contexts[kCount];
  float* target_rows[kTileTargets];
  std::copy_n(context_rows, kCount, contexts);
  std::copy_n(targets.rows, kTileTargets, target_rows);
  for (std::size_t at = 0; at < dimension; at += kLanes) {
    Vector before[kTileTargets];
    Vector changes[kTileTargets];
#pragma GCC unroll 16
    for (std::uint32_t k = 0; k < kTileTargets; ++k) before[k] = hn::Load(tag, target_rows[k] + at);
#pragma GCC unroll 16
    for (std::uint32_t c = 0; c < kCount; ++c) {
      const Vector context = hn::Load(tag, contexts[c] + at);
      float* const place = contexts[c] + at + (kApart ? distance : 0);
      Vector updated = hn::Load(tag, place);
#pragma GCC unroll 16
      for (std::uint32_t k = 0; k < kTileTargets; ++k) {
        const Vector gain = hn::Set(tag, gains[c].of[k]);
        updated = hn::MulAdd(gain, before[k], updated);
        changes[k] = c == 0 ? hn::Mul(gain, context) : hn::MulAdd(gain, context, changes[k]);
      }
      hn::Store(updated, tag, place);
    }
#pragma GCC unroll 16
    for (std::uint32_t k = 0; k < kTileTargets; ++k) {
      float* const place = target_rows[k] + at;
      hn::Store(hn::Add(hn::Load(tag, place), changes[k]), tag, place);
    }
  }
}

// Adds a share of each row to `mean`.
template <std::uint32_t kCount>
HWY_NOINLINE void gather_rows(float* const* rows, float share, std::size_t dimension, float* mean) {
  const Floats tag;
  for (std::size_t at = 0; at < dimension; at += kLanes) {
    Vector sum = hn::Load(tag, rows[0] + at);
#pragma GCC unroll 16
    for (std::uint32_t c = 1; c < kCount; ++c) sum = hn::Add(sum, hn::Load(tag, rows[c] + at));
    hn::Store(hn::MulAdd(sum, hn::Set(tag, share), hn::Load(tag, mean + at)), tag, mean + at);
  }
}

// Adds `change` to each row.
template <std::uint32_t kCount>
HWY_NOINLINE void scatter_row(const float* change, std::size_t dimension, float* const* rows) {
  const Floats tag;
  for (std::size_t at = 0; at < dimension; at += kLanes) {
    const Vector part = hn::Load(tag, change + at);
#pragma GCC unroll 16
    for (std::uint32_t c = 0; c < kCount; ++c) {
      hn::Store(hn::Add(hn::Load(tag, rows[c] + at), part), tag, rows[c] + at);
    }
  }
}

}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
