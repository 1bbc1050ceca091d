#include "kernels/cpu/coarse_rows.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/coarse_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kMostLanes = 16;

// A direction has this length, so that no sum of products can overflow 32 bits.
constexpr double kLength = 32767;

// Doubles hold the square of any float.
void round_rows(const float* rows, std::size_t dimension, std::size_t count, std::int16_t* out) {
  for (; count > 0; --count, rows += dimension, out += dimension) {
    double square = 0;
#pragma omp simd reduction(+ : square)
    for (std::size_t i = 0; i < dimension; ++i) square += double{rows[i]} * rows[i];
    const double scale = square == 0 ? 0 : kLength / std::sqrt(square);
#pragma omp simd
    for (std::size_t i = 0; i < dimension; ++i) {
      const auto value = static_cast<float>(rows[i] * scale);
      out[i] = static_cast<std::int16_t>(value + std::copysign(0.5F, value));
    }
  }
}

void sift_rows(const std::int16_t* rows, std::span<const float> direction, WordId first, WordId end,
               const CoarseRows::Visit& visit) {
  const hn::CappedTag<std::int16_t, kMostLanes> shorts;
  const hn::RepartitionToWide<decltype(shorts)> ints;
  const std::size_t dimension = direction.size();
  std::vector<std::int16_t> padded(dimension + kMostLanes);  // its zeros cancel the next row
  const std::int16_t* const target = padded.data();
  round_rows(direction.data(), dimension, 1, padded.data());

  // Rounding moves each of two directions by half a step in each dimension at most. Two more steps
  // cover the product of those errors, and the floats' own rounding.
  const double most_error = (std::sqrt(static_cast<double>(dimension)) + 2) / kLength;
  double least_product = CoarseRows::kAnyCosine * kLength * kLength;
  for (WordId row = first; row < end; ++row) {
    const std::int16_t* const values = rows + row * dimension;
    auto sums = hn::Zero(ints);
    auto other_sums = hn::Zero(ints);
    for (std::size_t i = 0; i < dimension; i += hn::Lanes(shorts)) {
      sums = hn::ReorderWidenMulAccumulate(ints, hn::LoadU(shorts, values + i),
                                           hn::LoadU(shorts, target + i), sums, other_sums);
    }
    if (hn::GetLane(hn::SumOfLanes(ints, hn::Add(sums, other_sums))) < least_product) continue;
    least_product = (visit(row) - most_error) * kLength * kLength;
  }
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(round_rows);
HWY_EXPORT(sift_rows);

CoarseRows::CoarseRows(std::span<const float> rows, std::size_t dimension, unsigned threads)
    : dimension_(dimension), values_(rows.size() + HWY_MAX_BYTES) {
  const std::size_t count = rows.size() / dimension;
  run_in_parallel(threads, threads, [&](std::size_t part) {
    const std::size_t first = count * part / threads;
    const std::size_t end = count * (part + 1) / threads;
    HWY_DYNAMIC_DISPATCH(round_rows)
    (rows.data() + first * dimension, dimension, end - first, &values_[first * dimension]);
  });
}

void CoarseRows::sift(std::span<const float> direction, WordId first, WordId end,
                      const Visit& visit) const {
  HWY_DYNAMIC_DISPATCH(sift_rows)(values_.data(), direction.first(dimension_), first, end, visit);
}

}  // namespace gpuidx
#endif
