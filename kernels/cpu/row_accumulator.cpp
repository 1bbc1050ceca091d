#include "kernels/cpu/row_accumulator.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::size_t kBits = 64;
constexpr std::size_t kColumnsAtOnce = 512;
// Sorting a column by comparisons costs about as much as passing this many empty summaries.
constexpr std::size_t kSummariesPerSortedColumn = 32;

}  // namespace

RowAccumulator::RowAccumulator(std::uint32_t words)
    : sums_(words),
      touched_(words + 1),
      column_bits_(words / kBits + 1),
      summary_bits_(words / kBits / kBits + 1) {}

// In the first loop no address depends on a sum, so its cache misses overlap.
void RowAccumulator::count_row(WordId row, std::span<const WordId> columns, const CellSink& sink) {
  std::uint64_t* const sums = sums_.data();
  WordId* next = touched_.data();
  std::array<std::uint32_t, kColumnsAtOnce> is_new;
  while (!columns.empty()) {
    const std::size_t count = std::min(columns.size(), is_new.size());
    for (std::size_t i = 0; i < count; ++i) is_new[i] = sums[columns[i]]++ == 0;
    for (std::size_t i = 0; i < count; ++i) {
      *next = columns[i];
      next += is_new[i];
    }
    columns = columns.subspan(count);
  }
  take_touched(row, next - touched_.data(), sink);
}

void RowAccumulator::flush(const CellSink& sink) {
  if (batch_size_ != 0) sink({batch_.data(), std::exchange(batch_size_, 0)});
}

void RowAccumulator::sort_touched(std::size_t count) {
  const std::span touched(touched_.data(), count);
  if (count * kSummariesPerSortedColumn < summary_bits_.size()) {
    std::ranges::sort(touched);
    return;
  }

  std::uint64_t* const column_bits = column_bits_.data();
  std::uint64_t* const summary_bits = summary_bits_.data();
  for (const WordId column : touched) {
    column_bits[column / kBits] |= std::uint64_t{1} << column % kBits;
    summary_bits[column / kBits / kBits] |= std::uint64_t{1} << column / kBits % kBits;
  }
  WordId* out = touched.data();
  for (std::size_t summary = 0; out != touched.data() + count; ++summary) {
    for (auto sets = std::exchange(summary_bits[summary], 0); sets != 0; sets &= sets - 1) {
      const std::size_t set = summary * kBits + std::countr_zero(sets);
      for (auto bits = std::exchange(column_bits[set], 0); bits != 0; bits &= bits - 1) {
        *out++ = set * kBits + std::countr_zero(bits);
      }
    }
  }
}

void RowAccumulator::take_touched(WordId row, std::size_t count, const CellSink& sink) {
  sort_touched(count);
  std::uint64_t* const sums = sums_.data();
  for (std::span columns(touched_.data(), count); !columns.empty();) {
    const std::size_t taken = std::min(columns.size(), kCellBatch - batch_size_);
    Cell* out = &batch_[batch_size_];
    for (const WordId column : columns.first(taken)) {
      *out++ = {row, column, std::exchange(sums[column], 0)};
    }
    columns = columns.subspan(taken);
    batch_size_ += taken;
    if (batch_size_ == kCellBatch) flush(sink);
  }
}

void RowAccumulator::take_all(WordId row, const CellSink& sink) {
  std::uint64_t* const sums = sums_.data();
  for (WordId column = 0; column < sums_.size();) {
    const std::size_t end = std::min(sums_.size(), column + kCellBatch - batch_size_);
    Cell* out = &batch_[batch_size_];
    for (; column < end; ++column) {
      const std::uint64_t sum = std::exchange(sums[column], 0);
      *out = {row, column, sum};
      out += sum != 0;
    }
    batch_size_ = out - batch_.data();
    if (batch_size_ >= kCellBatch / 2) flush(sink);
  }
}

}  // namespace gpuidx
