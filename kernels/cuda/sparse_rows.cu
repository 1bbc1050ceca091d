#include "kernels/cuda/kernel.h"
#include "kernels/cuda/sparse_rows.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// Each pair as a cell of its own, in the order of the centres.
DeviceSpan<const Cell> list_pairs(Stream& stream, const BandWindows& windows,
                                  DeviceArray<std::uint32_t>& start_array,
                                  DeviceArray<Cell>& pair_array) {
  const std::uint32_t centres = windows.rows.size();
  const Numbers starts = lay_out(stream, start_array, centres, [=] __device__(std::uint32_t i) {
    std::uint32_t neighbours = 0;
    windows.for_each_neighbour(i, [&](WordId, std::uint32_t) { ++neighbours; });
    return neighbours;
  });
  const auto pairs = pair_array.reset(stream.read_last(starts));
  for_each_index(stream, centres, [=] __device__(std::uint32_t i) {
    std::uint32_t next = starts[i];
    windows.for_each_neighbour(i, [&](WordId column, std::uint32_t step) {
      pairs[next++] = {windows.rows[i], column, windows.weights[step]};
    });
  });
  return pairs;
}

// The pairs' numbers, by row and then by column: two stable sorts, as both may not fit one key.
ConstNumbers sort_pairs(Stream& stream, const BandWindows& windows, DeviceSpan<const Cell> pairs,
                        PairSorter& column_sorter, PairSorter& row_sorter) {
  const Pairs columns = column_sorter.reset(pairs.size());
  for_each_index(stream, pairs.size(), [=] __device__(std::uint32_t i) {
    columns.keys[i] = pairs[i].column;
    columns.values[i] = i;
  });
  const Numbers by_column = column_sorter.sort(stream, windows.words - 1).values;

  const Band band = windows.band;
  const Pairs rows = row_sorter.reset(pairs.size());
  for_each_index(stream, pairs.size(), [=] __device__(std::uint32_t i) {
    rows.keys[i] = pairs[by_column[i]].row - band.first_row;
    rows.values[i] = by_column[i];
  });
  return row_sorter.sort(stream, band.end_row - band.first_row - 1).values;
}

__device__ bool same_cell(const Cell& a, const Cell& b) {
  return a.row == b.row && a.column == b.column;
}

}  // namespace

DeviceSpan<const Cell> SparseRows::count(Stream& stream, const BandWindows& windows) {
  const auto pairs = list_pairs(stream, windows, starts_, pairs_);
  const ConstNumbers order = sort_pairs(stream, windows, pairs, by_column_, by_row_);

  // Each pair's cell is the number of cells that end before it.
  const Numbers places = lay_out(stream, starts_, pairs.size(), [=] __device__(std::uint32_t i) {
    return i + 1 == pairs.size() || !same_cell(pairs[order[i]], pairs[order[i + 1]]) ? 1U : 0U;
  });
  const auto cells = stream.zeroed(cells_, stream.read_last(places));
  for_each_index(stream, pairs.size(), [=] __device__(std::uint32_t i) {
    const Cell pair = pairs[order[i]];
    Cell& cell = cells[places[i]];
    atomicAdd(reinterpret_cast<PairSum*>(&cell.sum), PairSum{pair.sum});
    if (places[i] == places[i + 1]) return;
    cell.row = pair.row;
    cell.column = pair.column;
  });
  return cells;
}

}  // namespace gpuidx::GPUIDX_SIMT
