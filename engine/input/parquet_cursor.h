#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/input/parquet_module.h"
#include "engine/input/progress.h"
#include "engine/input/source.h"

namespace gpuidx {

// One value of a column. A page that cannot be decoded loses the rest of its values.
struct ParquetCell {
  std::string_view text{};
  bool lost = false;
  std::string_view cause{};  // given with the first value that a page loses
};

// The values of a page, as they are decoded.
class PageCells {
 public:
  PageCells() = default;
  explicit PageCells(std::unique_ptr<ParquetDecoder> decoder, std::uint64_t likely_bytes = 0)
      : decoder_(std::move(decoder)), likely_bytes_(likely_bytes) {}

  std::uint64_t likely_bytes() const { return likely_bytes_; }

  // Null once a page has failed.
  ParquetDecoder* decoder() const { return decoder_.get(); }

  ParquetCell next();

 private:
  std::unique_ptr<ParquetDecoder> decoder_;
  std::uint64_t likely_bytes_ = 0;
  std::string cause_;
};

// Walks a column of one row group, and hashes each page as it comes to it. What throws here, other
// than a Refusal, leaves the rest of the column out of reach.
class ColumnCursor {
 public:
  ColumnCursor(std::unique_ptr<ParquetColumn> column, std::int64_t rows, Progress& progress,
               const ReadLimits& limits)
      : column_(std::move(column)), rows_unread_(rows), progress_(progress), limits_(limits) {}

  // Comes before each row, or each page given away.
  void load_page();
  std::int64_t left_in_page() const { return left_in_page_; }

  // Gives the page away for another thread to decode, if none of it is used yet and its values are
  // likely to take under `most_bytes`.
  std::optional<PageCells> give_page(std::uint64_t most_bytes);

  ParquetCell next();

 private:
  std::uint64_t page_bytes() const;

  std::unique_ptr<ParquetColumn> column_;
  std::int64_t rows_unread_;  // past the current page
  Progress& progress_;
  const ReadLimits& limits_;
  std::optional<ParquetPage> dictionary_;
  std::optional<ParquetPage> page_;  // until its first value is taken
  std::int64_t left_in_page_ = 0;
  PageCells cells_;
  bool cells_have_dictionary_ = false;
};

}  // namespace gpuidx
