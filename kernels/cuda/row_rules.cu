// A block takes a row, with its threads across the columns.
#include <algorithm>
#include <cfloat>

#include "kernels/cuda/kernel.h"
#include "kernels/cuda/row_rules.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

class BlockTeam {
 public:
  static constexpr std::uint32_t kLanes = 32;
  static constexpr std::uint32_t kMostWarps = 16;

  template <class Body>
  __device__ void each(std::uint32_t size, Body body) const {
    for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) body(i);
  }

  template <class Term>
  __device__ float sum(std::uint32_t size, Term term) const {
    return reduce(size, 0, term, [](float a, float b) { return a + b; });
  }

  template <class Term>
  __device__ float max(std::uint32_t size, Term term) const {
    return reduce(size, -FLT_MAX, term, [](float a, float b) { return a > b ? a : b; });
  }

  template <class Body>
  __device__ void once(Body body) const {
    if (threadIdx.x == 0) body();
  }

 private:
  // Every thread joins the warps' results in the same order, and so gets the same bits.
  template <class Term, class Join>
  __device__ float reduce(std::uint32_t size, float neutral, Term term, Join join) const {
    float value = neutral;
    for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) value = join(value, term(i));
    const std::uint32_t lane = threadIdx.x % kLanes;
    for (std::uint32_t half = kLanes / 2; half > 0; half /= 2) {
      value = join(value, __shfl_sync(~0U, value, lane ^ half));
    }
    auto* const of_warps = shared_memory<float>();
    if (lane == 0) of_warps[threadIdx.x / kLanes] = value;
    __syncthreads();
    value = neutral;
    for (std::uint32_t warp = 0; warp < blockDim.x / kLanes; ++warp) {
      value = join(value, of_warps[warp]);
    }
    __syncthreads();
    return value;
  }
};

template <class Rule>
__global__ void apply_rule(Rule rule) {
  rule(blockIdx.x, BlockTeam());
}

}  // namespace

void apply_to_rows(const Stream& stream, const RowRule& rule, std::uint32_t rows) {
  const auto apply = [&]<class Rule>(const Rule& chosen) {
    const std::uint32_t warps =
        std::clamp(divide_up(chosen.width(), BlockTeam::kLanes), 1U, BlockTeam::kMostWarps);
    launch(stream, {rows, warps * BlockTeam::kLanes, warps * sizeof(float)}, apply_rule<Rule>,
           chosen);
  };
  std::visit(apply, rule);
}

}  // namespace gpuidx::GPUIDX_SIMT
