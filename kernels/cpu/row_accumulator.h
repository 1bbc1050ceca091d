#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/pair_counter.h"

namespace gpuidx {

// Sums one row of the co-occurrence matrix at a time in a dense array, and gives its cells in order
// with no sort. For one thread.
class alignas(64) RowAccumulator {
 public:
  static constexpr std::size_t kBytesPerWord = 13;

  explicit RowAccumulator(std::uint32_t words);

  // Calls fill(add), which calls add(column, weight) any number of times, with no weight of 0. The
  // cost follows the number of calls.
  template <class Fill>
  void sum_sparse_row(WordId row, const CellSink& sink, Fill fill) {
    std::uint64_t* const sums = sums_.data();
    WordId* next = touched_.data();
    fill([sums, &next](WordId column, std::uint64_t weight) {
      const std::uint64_t before = sums[column];
      *next = column;
      next += before == 0;
      sums[column] = before + weight;
    });
    take_touched(row, next - touched_.data(), sink);
  }

  // The same with a cheaper add(), for the price of a pass over all the columns.
  template <class Fill>
  void sum_dense_row(WordId row, const CellSink& sink, Fill fill) {
    fill([sums = sums_.data()](WordId column, std::uint64_t weight) { sums[column] += weight; });
    take_all(row, sink);
  }

  // Sums a row in which each of these columns has a weight of 1, each time that it is listed.
  void count_row(WordId row, std::span<const WordId> columns, const CellSink& sink);

  // Gives the cells that are waiting for their batch to fill.
  void flush(const CellSink& sink);

 private:
  void sort_touched(std::size_t count);
  void take_touched(WordId row, std::size_t count, const CellSink& sink);
  void take_all(WordId row, const CellSink& sink);

  std::vector<std::uint64_t> sums_;
  std::vector<WordId> touched_;
  std::vector<std::uint64_t> column_bits_;
  std::vector<std::uint64_t> summary_bits_;  // a bit for each element of column_bits_
  std::array<Cell, kCellBatch> batch_{};
  std::size_t batch_size_ = 0;
};

}  // namespace gpuidx
