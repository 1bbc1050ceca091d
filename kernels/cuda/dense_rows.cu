// A block takes a slice of the centres. Under Zipf's law most of their neighbours are among the
// first columns, so it sums those in shared memory, a row at a time, and adds them to global memory
// once. The other columns seldom collide, and go straight there.
#include "kernels/cuda/dense_rows.h"
#include "kernels/cuda/kernel.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kRowThreads = 256;
constexpr std::uint32_t kCentresPerBlock = 8 * kRowThreads;
constexpr std::uint32_t kHotColumns = 2048;

// A sum in shared memory, which has atomic addition only for 32 bits.
struct HotSum {
  std::uint32_t low;
  std::uint32_t high;

  __device__ void add(PairSum weight) {
    const auto part = static_cast<std::uint32_t>(weight);
    const std::uint32_t carry = atomicAdd(&low, part) + part < part ? 1 : 0;
    const std::uint32_t rest = static_cast<std::uint32_t>(weight >> 32) + carry;
    if (rest != 0) atomicAdd(&high, rest);
  }

  __device__ PairSum value() const { return PairSum{high} << 32 | low; }
};

// The first centre in [first, end) whose row is past `row`.
__device__ std::uint32_t end_of_row(ConstNumbers rows, WordId row, std::uint32_t first,
                                    std::uint32_t end) {
  return first + 1 + find_range({rows.data() + first, end - first + 1}, row);
}

__global__ void sum_rows(BandWindows windows, std::uint32_t hot_columns, DeviceSpan<PairSum> sums) {
  auto* hot = shared_memory<HotSum>();
  for (std::uint32_t i = threadIdx.x; i < hot_columns; i += kRowThreads) hot[i] = {};

  const std::uint32_t block_end = min((blockIdx.x + 1) * kCentresPerBlock, windows.rows.size());
  for (std::uint32_t first = blockIdx.x * kCentresPerBlock; first < block_end;) {
    const WordId row = windows.rows[first];
    const std::uint32_t end = end_of_row(windows.rows, row, first, block_end);
    const std::uint32_t row_start = (row - windows.band.first_row) * windows.words;
    __syncthreads();
    for (std::uint32_t centre = first + threadIdx.x; centre < end; centre += kRowThreads) {
      windows.for_each_neighbour(centre, [&](WordId column, std::uint32_t step) {
        const PairSum weight = windows.weights[step];
        if (column < hot_columns) {
          hot[column].add(weight);
        } else {
          atomicAdd(&sums[row_start + column], weight);
        }
      });
    }
    __syncthreads();
    for (std::uint32_t column = threadIdx.x; column < hot_columns; column += kRowThreads) {
      const PairSum sum = hot[column].value();
      if (sum != 0) atomicAdd(&sums[row_start + column], sum);
      hot[column] = {};
    }
    first = end;
  }
}

}  // namespace

DeviceSpan<const Cell> DenseRows::count(Stream& stream, const BandWindows& windows) {
  const std::uint32_t words = windows.words;
  const WordId first_row = windows.band.first_row;
  const auto sums = stream.zeroed(sums_, (windows.band.end_row - first_row) * words);
  const std::uint32_t hot_columns = std::min(kHotColumns, words);
  const Grid grid{divide_up(windows.rows.size(), kCentresPerBlock), kRowThreads,
                  hot_columns * sizeof(HotSum)};
  launch(stream, grid, sum_rows, windows, hot_columns, sums);

  const Numbers places = lay_out(stream, places_, sums.size(), [=] __device__(std::uint32_t i) {
    return sums[i] != 0 ? 1U : 0U;
  });
  const auto cells = cells_.reset(stream.read_last(places));
  for_each_index(stream, sums.size(), [=] __device__(std::uint32_t i) {
    if (sums[i] != 0) cells[places[i]] = {first_row + i / words, i % words, sums[i]};
  });
  return cells;
}

}  // namespace gpuidx::GPUIDX_SIMT
