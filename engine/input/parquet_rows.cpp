#include "engine/input/parquet_rows.h"

#include <fmt/core.h>

#include "engine/input/refusal.h"

namespace gpuidx {

void ParquetRows::add(const ParquetCell& cell) {
  const std::string_view bytes = cell.lost ? cell.cause : cell.text;
  bytes_.append(bytes);
  cells_.push_back({bytes.size(), cell.lost});
}

void ParquetRows::parse(DocumentSink& sink) {
  if (page_) sink.expect(page_->likely_bytes());
  for (std::uint64_t row = 0; row < rows_; ++row) {
    parse_row({first_.offset + row, first_.number + row}, sink);
  }
}

ParquetCell ParquetRows::next_cell(std::size_t column) {
  if (column == 0 && page_) {
    const ParquetCell cell = page_->next();
    page_bytes_taken_ += cell.text.size();
    if (page_bytes_taken_ > most_bytes_) throw MemoryShortage("a Parquet page", page_bytes_taken_);
    return cell;
  }
  const StoredCell stored = cells_[cells_taken_++];
  const std::string_view bytes = bytes_.view().substr(bytes_taken_, stored.size);
  bytes_taken_ += stored.size;
  return stored.lost ? ParquetCell{.lost = true, .cause = bytes} : ParquetCell{bytes};
}

void ParquetRows::parse_row(RecordPlace place, DocumentSink& sink) {
  bool lost = false;
  choice_.clear();
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const ParquetCell cell = next_cell(column);
    lost = lost || cell.lost;
    choice_.offer(columns_[column].role, cell.text);
    if (cell.cause.empty()) continue;
    sink.damage(place.offset, fmt::format("row {}, column '{}': {}", place.number,
                                          columns_[column].path, cell.cause));
  }
  if (lost) return sink.skip(reason::kUnreadable);
  sink.add(place, choice_.document());
}

}  // namespace gpuidx
