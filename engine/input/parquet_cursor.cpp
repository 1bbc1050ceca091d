#include "engine/input/parquet_cursor.h"

#include <new>
#include <stdexcept>

#include "engine/input/refusal.h"

namespace gpuidx {

using Kind = ParquetPage::Kind;

ParquetCell PageCells::next() {
  if (!decoder_) return {.lost = true};
  try {
    return {decoder_->next()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    cause_ = std::string("a page cannot be decoded: ") + error.what();
    decoder_.reset();
    return {.lost = true, .cause = cause_};
  }
}

void ColumnCursor::load_page() {
  while (left_in_page_ == 0) {
    ParquetPage page = column_->next_page();
    progress_.pass(page.stored, 0);
    if (page.kind == Kind::kDictionary) {
      dictionary_ = std::move(page);
      continue;
    }
    if (page.values < 0 || page.values > rows_unread_) {
      throw std::runtime_error("a page has more values than its row group");
    }
    rows_unread_ -= page.values;
    left_in_page_ = page.values;
    page_ = std::move(page);
  }
}

std::optional<PageCells> ColumnCursor::give_page(std::uint64_t most_bytes) {
  if (!page_ || page_->kind == Kind::kOther || page_bytes() > most_bytes) return std::nullopt;
  const bool needs_dictionary = page_->kind == Kind::kIndices;
  if (needs_dictionary) {
    // Many more indices than entries may expand without bound, and many fewer would have the
    // dictionary decoded over and over.
    const std::int64_t entries = dictionary_ ? dictionary_->values : 0;
    if (page_->values > entries + entries / 16 || page_->values < entries / 2) return std::nullopt;
  }
  std::unique_ptr<ParquetDecoder> decoder = column_->make_decoder();
  if (needs_dictionary) decoder->feed(*dictionary_);
  decoder->feed(*page_);
  PageCells cells(std::move(decoder), page_bytes());
  page_.reset();
  left_in_page_ = 0;
  return cells;
}

ParquetCell ColumnCursor::next() {
  if (page_) {
    const std::uint64_t held =
        page_bytes() + page_->stored.size() + (dictionary_ ? dictionary_->stored.size() : 0);
    if (held > limits_.window_bytes) throw MemoryShortage("a Parquet page", held);
    if (cells_.decoder() == nullptr) {
      cells_ = PageCells(column_->make_decoder());
      cells_have_dictionary_ = false;
    }
    if (page_->kind == Kind::kIndices && dictionary_ && !cells_have_dictionary_) {
      cells_.decoder()->feed(*dictionary_);
      cells_have_dictionary_ = true;
    }
    cells_.decoder()->feed(*page_);
    page_.reset();
  }
  --left_in_page_;
  return cells_.next();
}

std::uint64_t ColumnCursor::page_bytes() const {
  const bool with_dictionary = page_->kind == Kind::kIndices && dictionary_;
  return page_->decoded_bytes + (with_dictionary ? dictionary_->decoded_bytes : 0);
}

}  // namespace gpuidx
