// Replicated sub-histograms (Gómez-Luna et al., 2013). A block keeps R copies of the lowest bins in
// shared memory, and thread t votes in copy t mod R, so that fewer threads meet at a frequent id.
// Each copy is a multiple of 32 bins plus one of padding, which puts a bin's copies in different
// banks. The other ids are rare, and go straight to global memory.
#include "kernels/cuda/histogram.h"
#include "kernels/cuda/kernel.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kBanks = 32;
constexpr std::uint32_t kHistogramThreads = 512;
constexpr std::uint32_t kIdsPerLoad = sizeof(uint4) / sizeof(std::uint32_t);
// Enough to repay clearing and summing the copies.
constexpr std::uint32_t kIdsPerBlock = 64 * kHistogramThreads;

__global__ void count_ids(ConstNumbers all_ids, std::uint32_t replicas, std::uint32_t bins,
                          Numbers counts) {
  const std::uint32_t stride = bins + 1;
  auto* copies = shared_memory<std::uint32_t>();
  for (std::uint32_t i = threadIdx.x; i < replicas * stride; i += kHistogramThreads) copies[i] = 0;
  __syncthreads();

  const std::uint32_t own_copy = threadIdx.x % replicas * stride;
  const auto vote = [&](std::uint32_t id) {
    if (id < bins) {
      atomicAdd(&copies[own_copy + id], 1U);
    } else {
      atomicAdd(&counts[id], 1U);
    }
  };
  const std::uint32_t first = blockIdx.x * kIdsPerBlock;
  const ConstNumbers ids = all_ids.slice(first, min(first + kIdsPerBlock, all_ids.size()));
  const auto loads = ids.as<uint4>();
  for (std::uint32_t i = threadIdx.x; i < loads.size(); i += kHistogramThreads) {
    const uint4 four = loads[i];
    vote(four.x);
    vote(four.y);
    vote(four.z);
    vote(four.w);
  }
  const std::uint32_t left_over = loads.size() * kIdsPerLoad + threadIdx.x;
  if (left_over < ids.size()) vote(ids[left_over]);
  __syncthreads();

  for (std::uint32_t bin = threadIdx.x; bin < bins; bin += kHistogramThreads) {
    std::uint32_t sum = 0;
    for (std::uint32_t copy = 0; copy < replicas; ++copy) sum += copies[copy * stride + bin];
    if (sum != 0) atomicAdd(&counts[bin], sum);
  }
}

}  // namespace

void add_histogram(const Stream& stream, ConstNumbers ids, std::uint32_t replicas, Numbers counts) {
  constexpr std::uint32_t kSharedBins = kMaxSharedBytes / sizeof(std::uint32_t);
  assert(replicas >= 1 && replicas <= kBanks);
  const std::uint32_t rows = (kSharedBins / replicas - 1) / kBanks;
  const std::uint32_t bins = min(rows, divide_up(counts.size(), kBanks)) * kBanks;
  const Grid grid{divide_up(ids.size(), kIdsPerBlock), kHistogramThreads,
                  sizeof(std::uint32_t) * replicas * (bins + 1)};
  launch(stream, grid, count_ids, ids, replicas, bins, counts);
}

}  // namespace gpuidx::GPUIDX_SIMT
