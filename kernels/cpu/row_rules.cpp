// The rules are inlined whole into a function for each of Highway's targets, where their loops
// become that target's vector code.
#include "kernels/cpu/row_rules.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/row_rules.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace gpuidx::HWY_NAMESPACE {
namespace {

// It has no target of its own, or the rules could not inline it.
struct LaneTeam {
  static constexpr std::uint32_t kLanes = 32;

  static void each(std::uint32_t size, auto body) {
#pragma GCC ivdep
    for (std::size_t i = 0; i < size; ++i) body(i);
  }

  static float sum(std::uint32_t size, auto term) {
    return reduce(size, 0, term, [](float a, float b) { return a + b; });
  }

  static float max(std::uint32_t size, auto term) {
    return reduce(size, std::numeric_limits<float>::lowest(), term,
                  [](float a, float b) { return a > b ? a : b; });
  }

  static void once(auto body) { body(); }

  static float reduce(std::uint32_t size, float neutral, auto term, auto join) {
    float lanes[kLanes];
    for (float& lane : lanes) lane = neutral;
    std::size_t i = 0;
    for (; i + kLanes <= size; i += kLanes) {
#pragma GCC ivdep
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        lanes[lane] = join(lanes[lane], term(i + lane));
      }
    }
    for (; i < size; ++i) lanes[i % kLanes] = join(lanes[i % kLanes], term(i));
    for (std::uint32_t half = kLanes / 2; half > 0; half /= 2) {
      for (std::uint32_t lane = 0; lane < half; ++lane) {
        lanes[lane] = join(lanes[lane], lanes[lane + half]);
      }
    }
    return lanes[0];
  }
};

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

// The rule is a copy, so that the compiler knows that no store changes it.
template <class Rule>
HWY_FLATTEN HWY_NOINLINE void sweep(Rule rule, std::uint32_t begin, std::uint32_t end) {
  for (std::uint32_t row = begin; row < end; ++row) rule(row, LaneTeam());
}

void sweep_any(const RowRule& rule, std::uint32_t begin, std::uint32_t end) {
  std::visit([=](const auto& chosen) { sweep(chosen, begin, end); }, rule);
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(sweep_any);

void apply_to_rows(const RowRule& rule, std::uint32_t begin, std::uint32_t end) {
  HWY_DYNAMIC_DISPATCH(sweep_any)(rule, begin, end);
}

}  // namespace gpuidx
#endif
