#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/input/chunk_state.h"
#include "engine/input/fields.h"
#include "engine/input/parquet_cursor.h"

namespace gpuidx {

// Consecutive rows of a Parquet file: their cells as copies, except that the first column may still
// be a compressed page.
class ParquetRows final : public Rows {
 public:
  ParquetRows(std::vector<Field> columns, RecordPlace first, std::optional<PageCells> page,
              std::size_t most_bytes)
      : columns_(std::move(columns)),
        first_(first),
        page_(std::move(page)),
        most_bytes_(most_bytes) {}

  // Takes cells row by row, without the first column if that is a page. A row that is not ended is
  // left out.
  void add(const ParquetCell& cell);
  void end_row() { ++rows_; }

  std::uint64_t rows() const { return rows_; }
  std::size_t bytes() const { return bytes_.size() + cells_.size() * sizeof(StoredCell); }

  void parse(DocumentSink& sink) override;

 private:
  struct StoredCell {
    std::size_t size;  // of its text, or of the cause if it is lost
    bool lost;
  };

  ParquetCell next_cell(std::size_t column);
  void parse_row(RecordPlace place, DocumentSink& sink);

  std::vector<Field> columns_;
  RecordPlace first_;
  std::optional<PageCells> page_;
  std::size_t most_bytes_;  // that the page may expand to
  std::uint64_t rows_ = 0;
  Buffer bytes_;
  std::vector<StoredCell> cells_;
  std::size_t cells_taken_ = 0;
  std::size_t bytes_taken_ = 0;
  std::size_t page_bytes_taken_ = 0;
  FieldChoice choice_;
};

}  // namespace gpuidx
