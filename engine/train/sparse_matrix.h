#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/error.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Compressed sparse rows, as SciPy and Eigen have them. Row r has the cells from row_starts[r] to
// row_starts[r + 1], by rising column.
template <class Value>
struct SparseMatrix {
  std::uint64_t rows() const { return row_starts.size() - 1; }
  std::uint64_t cells() const { return row_starts.back(); }

  // Throws MemoryLimitError unless so many cells fit in `memory`.
  static void require_room(std::uint64_t cells, std::uint64_t memory) {
    if (cells * (sizeof(std::int32_t) + sizeof(Value)) <= memory) return;
    throw MemoryLimitError("the matrix has " + std::to_string(cells) +
                           " cells or more, which do not fit in memory; use a lower --max-size, a "
                           "higher --min-count or more --memory");
  }

  std::uint32_t width = 0;
  std::vector<std::int64_t> row_starts{0};
  HugeArray<std::int32_t> columns;
  HugeArray<Value> values;
};

}  // namespace gpuidx
