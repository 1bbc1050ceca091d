#pragma once

#include <string>

#include "engine/train/cell_runs.h"
#include "engine/train/vocabulary.h"

namespace gpuidx::test {

// Cells as reference::parse_tsv() reads them, with their sums as the values.
inline CellEncoder cells_as_text(const Vocabulary& vocabulary) {
  return [&vocabulary](std::span<const Cell> cells, ByteWriter& out) {
    for (const Cell& cell : cells) {
      out.bytes(std::string(vocabulary[cell.row]) + '\t' + std::string(vocabulary[cell.column]) +
                '\t' + std::to_string(cell.sum) + '\n');
    }
  };
}

}  // namespace gpuidx::test
