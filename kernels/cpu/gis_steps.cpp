#include "kernels/cpu/gis_steps.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gis_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kWeightPadding>;
using DoubleVector = hn::Vec<Doubles>;

// Of std::max the compiler makes a branch, which is mispredicted half the time.
HWY_INLINE double larger_of(double a, double b) {
  const hn::CappedTag<double, 1> tag;
  return hn::GetLane(hn::Max(hn::Set(tag, a), hn::Set(tag, b)));
}

// A block is scored, then exponentiated as one array, then counted, so that a few labels fill the
// vectors as well as many do. `kLabels` is as in MaxentRows.
template <std::uint32_t kLabels, bool kHasValues>
class BlockPass {
 public:
  BlockPass(const EventBlock& block, const MaxentRows& rows, double* scratch)
      : block_(block),
        rows_(rows),
        scores_(scratch),
        totals_(scratch + block.events.size() * labels() + kWeightPadding) {}

  EventFit run(const double* weights, FixedPoint fixed, std::int64_t* sums) {
    const Doubles tag;
    EventFit fit = score(weights, sums);
    for (std::size_t i = 0; i < block_.events.size() * labels(); i += hn::Lanes(tag)) {
      hn::StoreU(hn::Exp(tag, hn::LoadU(tag, scores_ + i)), tag, scores_ + i);
    }
    count(fixed, sums);
    for (std::size_t i = 0; i < block_.events.size(); i += hn::Lanes(tag)) {
      hn::StoreU(hn::Log(tag, hn::LoadU(tag, totals_ + i)), tag, totals_ + i);
    }
    for (std::size_t i = 0; i < block_.events.size(); ++i) {
      fit.log_likelihood -= totals_[i] * block_.events[i].count;
    }
    return fit;
  }

 private:
  std::size_t labels() const { return kLabels > 0 ? kLabels : rows_.labels; }

  HWY_INLINE void fetch_ahead(const std::uint32_t* features, const double* weights,
                              const std::int64_t* sums) const {
    const std::size_t start = rows_.start_of<kLabels>(features[kFeaturesAhead / 2]);
    __builtin_prefetch(weights + start, 0, 2);
    __builtin_prefetch(sums + start, 1, 2);
    if constexpr (kLabels == 0) {
      __builtin_prefetch(rows_.label_of.data() + start);
      __builtin_prefetch(rows_.starts.data() + features[kFeaturesAhead]);
    }
  }

  // Leaves each label's score less the event's best. The fit still lacks the normalizers.
  EventFit score(const double* weights, const std::int64_t* sums) {
    EventFit fit;
    double* scores = scores_;
    std::size_t at = 0;
    for (const MaxentEvent event : block_.events) {
      std::array<double, kFewLabels> in_registers{};
      double* const sum = kLabels > 0 ? in_registers.data() : scores;
      std::fill_n(sum, labels(), 0);
      for (const std::size_t end = at + event.size; at < end; ++at) {
        const double value = kHasValues ? block_.values[at] : 1;
        const std::uint32_t feature = block_.features[at];
        fetch_ahead(block_.features + at, weights, sums);
        rows_.for_each_weight<kLabels>(feature, [&](std::size_t place, std::size_t label) {
          sum[label] += value * weights[place];
        });
      }
      double best = sum[0];
      for (std::size_t label = 1; label < labels(); ++label) best = larger_of(best, sum[label]);
      for (std::size_t label = 0; label < labels(); ++label) {
        scores[label] = (sum[label] - best) * event.value;
      }
      fit.log_likelihood += scores[event.label] * event.count;
      std::size_t likeliest = 0;  // the first, of several
      for (std::size_t label = labels(); label-- > 0;) {
        likeliest = scores[label] >= 0 ? label : likeliest;
      }
      fit.correct += std::uint64_t{likeliest == event.label} * event.count;
      scores += labels();
    }
    return fit;
  }

  void count(FixedPoint fixed, std::int64_t* sums) {
    double* odds = scores_;
    double* totals = totals_;
    std::size_t at = 0;
    for (const MaxentEvent event : block_.events) {
      double total = 0;
      for (std::size_t label = 0; label < labels(); ++label) total += odds[label];
      *totals++ = total;
      const double scale = event.count / total;
      if constexpr (kHasValues) {
        count_values(at, event.size, odds, scale, fixed.ones, sums);
      } else {
        count_presences(at, event.size, odds, scale * event.value * fixed.one, sums);
      }
      at += event.size;
      odds += labels();
    }
  }

  // All the event's features get the same shares.
  HWY_INLINE void count_presences(std::size_t first, std::size_t size, const double* odds,
                                  double scale, std::int64_t* sums) {
    std::array<std::int64_t, kFewLabels> in_registers;
    std::int64_t* const shares = kLabels > 0 ? in_registers.data() : shares_.data();
    for (std::size_t label = 0; label < labels(); ++label) {
      shares[label] = static_cast<std::int64_t>(odds[label] * scale);
    }
    for (const std::uint32_t feature : std::span(block_.features + first, size)) {
      rows_.for_each_weight<kLabels>(
          feature, [&](std::size_t place, std::size_t label) { sums[place] += shares[label]; });
    }
  }

  HWY_INLINE void count_values(std::size_t first, std::size_t size, const double* odds,
                               double scale, const double* ones, std::int64_t* sums) {
    for (std::size_t at = first; at < first + size; ++at) {
      const std::uint32_t feature = block_.features[at];
      const double share = scale * block_.values[at] * ones[rows_.start_of<kLabels>(feature)];
      rows_.for_each_weight<kLabels>(feature, [&](std::size_t place, std::size_t label) {
        sums[place] += static_cast<std::int64_t>(odds[label] * share);
      });
    }
  }

  const EventBlock block_;
  const MaxentRows rows_;
  double* const scores_;
  double* const totals_;
  std::vector<std::int64_t> shares_ = std::vector<std::int64_t>(kLabels > 0 ? 0 : labels());
};

EventFit expect_block(const EventBlock& block, const MaxentRows& rows, const double* weights,
                      FixedPoint fixed, std::int64_t* sums, double* scratch) {
  return rows.with_width([&](auto width) {
    return block.values == nullptr
               ? BlockPass<width(), false>(block, rows, scratch).run(weights, fixed, sums)
               : BlockPass<width(), true>(block, rows, scratch).run(weights, fixed, sums);
  });
}

// A run of weights takes a step of x / largest_sum, where x solves
//
//   expected * e^x + precision * (weight + x / largest_sum) = observed.
//
// Each stage is a loop of its own over the run, which keeps many vectors in flight.
class RunScaler {
 public:
  RunScaler(const ScalingStep& step, std::size_t first, std::size_t count)
      : step_(step), first_(first), count_(count) {}

  double run() {
    join_sums();
    const double squares = pose();
    if (step_.precision == 0) {
      solve_plainly();
    } else {
      solve_smoothed();
    }
    move();
    return squares;
  }

 private:
  using Run = std::array<double, kScalingRun>;
  static constexpr Doubles kTag{};

  static DoubleVector load(const double* at) { return hn::LoadU(kTag, at); }
  static void store(DoubleVector vector, double* at) { hn::StoreU(vector, kTag, at); }
  static DoubleVector all(double value) { return hn::Set(kTag, value); }

  // A sum that rounding has left at 0 counts as the least that it could be.
  void join_sums() {
    std::array<std::int64_t, kScalingRun> joined{};
    for (std::int64_t* const sums : step_.sums) {
      for (std::size_t i = 0; i < count_; ++i) joined[i] += std::exchange(sums[first_ + i], 0);
    }
    for (std::size_t i = 0; i < kScalingRun; ++i) {
      expected_[i] = static_cast<double>(std::max<std::int64_t>(joined[i], 1));
    }
  }

  // Returns the sum of the weights' squares.
  double pose() {
    DoubleVector squares = all(0);
    const double* const ones = step_.fixed.ones;
    for (std::size_t i = 0; i < count_; i += hn::Lanes(kTag)) {
      const DoubleVector weight = load(step_.weights + first_ + i);
      const DoubleVector observed = load(step_.observed + first_ + i);
      const DoubleVector expected = ones == nullptr
                                        ? hn::Mul(load(&expected_[i]), all(1 / step_.fixed.one))
                                        : hn::Div(load(&expected_[i]), load(ones + first_ + i));
      const DoubleVector wanted = hn::NegMulAdd(all(step_.precision), weight, observed);
      store(expected, &expected_[i]);
      store(hn::IfThenElse(hn::Eq(observed, all(0)), expected, wanted), &wanted_[i]);
      squares = hn::MulAdd(weight, weight, squares);
    }
    return hn::GetLane(hn::SumOfLanes(kTag, squares));
  }

  void solve_plainly() {
    for (std::size_t i = 0; i < count_; i += hn::Lanes(kTag)) {
      store(hn::Log(kTag, hn::Div(load(&wanted_[i]), load(&expected_[i]))), &x_[i]);
    }
  }

  // Newton's method, in sweeps over the vectors that still move.
  void solve_smoothed() {
    constexpr int kMostSweeps = 200;
    std::array<std::uint16_t, kScalingRun> moving;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count_; i += hn::Lanes(kTag)) {
      moving[left] = i;
      left += improve(i, all(0), load(&expected_[i])) ? 1 : 0;
    }
    Run scaled;
    for (int sweep = 0; sweep < kMostSweeps && left > 0; ++sweep) {
      const std::span places(moving.data(), std::exchange(left, 0));
      for (const std::size_t i : places) {
        store(hn::Mul(load(&expected_[i]), hn::Exp(kTag, load(&x_[i]))), &scaled[i]);
      }
      for (const std::size_t i : places) {
        moving[left] = i;
        left += improve(i, load(&x_[i]), load(&scaled[i])) ? 1 : 0;
      }
    }
  }

  // The left side is convex, so only a step up can overshoot, and those are kept short. Returns
  // whether another is needed: the error left is about half the square of the step.
  HWY_INLINE bool improve(std::size_t i, DoubleVector x, DoubleVector scaled) {
    constexpr double kCloseEnough = 1e-3;
    const DoubleVector pull = all(pull_);
    const DoubleVector shortfall = hn::Sub(load(&wanted_[i]), hn::MulAdd(pull, x, scaled));
    const DoubleVector step = hn::Min(hn::Div(shortfall, hn::Add(scaled, pull)), all(1));
    store(hn::Add(x, step), &x_[i]);
    return !hn::AllFalse(kTag, hn::Gt(hn::Abs(step), all(kCloseEnough)));
  }

  void move() {
    const DoubleVector rate = all(1 / step_.largest_sum);
    for (std::size_t i = 0; i < count_; i += hn::Lanes(kTag)) {
      DoubleVector moved = hn::MulAdd(load(&x_[i]), rate, load(step_.weights + first_ + i));
      if (step_.last_stepped != nullptr) {
        const DoubleVector stride = hn::Sub(moved, load(step_.last_stepped + first_ + i));
        store(moved, step_.last_stepped + first_ + i);
        moved = hn::MulAdd(stride, all(step_.momentum), moved);
      }
      store(moved, step_.weights + first_ + i);
    }
  }

  const ScalingStep step_;
  const std::size_t first_;
  const std::size_t count_;
  const double pull_ = step_.precision / step_.largest_sum;
  Run expected_;
  Run wanted_;  // observed - precision * weight; or what keeps x at 0, if nothing was observed
  Run x_;
};

double scale_run(const ScalingStep& step, std::size_t first, std::size_t count) {
  return RunScaler(step, first, count).run();
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(expect_block);
HWY_EXPORT(scale_run);

EventFit add_expectations(const EventBlock& block, const MaxentRows& rows, const double* weights,
                          FixedPoint fixed, std::int64_t* sums, double* scratch) {
  return HWY_DYNAMIC_DISPATCH(expect_block)(block, rows, weights, fixed, sums, scratch);
}

double scale_weights(const ScalingStep& step, std::size_t first, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(scale_run)(step, first, count);
}

}  // namespace gpuidx
#endif
