#include "engine/train/cooccurrence_matrix.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <charconv>

#include "engine/train/training_run.h"

namespace gpuidx {

CooccurrenceMatrix::CooccurrenceMatrix(const Snapshot& index, const Vocabulary& vocabulary,
                                       Boundary boundary, CooccurrenceWindow window,
                                       const CountResources& resources)
    : corpus_(index, vocabulary, boundary, resources.folder, resources.memory / 2, {},
              resources.cluster, resources.threads),
      weights_(window, vocabulary.size() == 0 ? 0 : vocabulary.counts().front()),
      count_{corpus_,
             vocabulary,
             weights_.weights,
             resources.device.make,
             CountPlan::make(vocabulary.size(), resources.memory - corpus_.bytes(),
                             resources.threads, resources.device),
             resources.folder,
             resources.progress} {
  if (corpus_.has_pairs()) return;
  throw TrainingError(fmt::format(
      "{}: there are no pairs of words, as {}; try a lower --min-count, --with-stopwords{}",
      index.folder().string(),
      vocabulary.size() == 0 ? "the vocabulary is empty"
                             : "no word of the vocabulary has a neighbour",
      boundary == Boundary::kLine ? " or --boundary document" : " or more text"));
}

std::uint64_t CooccurrenceMatrix::write_records(const RecordSink& out) const {
  const auto encode = [this](std::span<const Cell> cells, ByteWriter& bytes) {
    constexpr std::uint32_t kFirst = CooccurrenceRecord::kFirstWord;
    std::array<CooccurrenceRecord, kCellBatch> records;
    for (std::size_t i = 0; const Cell& cell : cells) {
      records[i++] = {cell.row + kFirst, cell.column + kFirst, weights_.value_of(cell.sum)};
    }
    bytes.bytes(as_chars(std::span(records).first(cells.size())));
  };
  std::uint64_t cells = 0;
  count_.write(encode, [&](std::string_view bytes) {
    cells += as_records(bytes).size();
    out(as_records(bytes));
  });
  return cells;
}

std::uint64_t CooccurrenceMatrix::write_tsv(
    const std::function<void(std::string_view)>& out) const {
  std::atomic<std::uint64_t> total = 0;
  const auto encode = [&](std::span<const Cell> cells, ByteWriter& text) {
    std::array<char, 64> digits{};
    for (const Cell& cell : cells) {
      text.bytes(count_.vocabulary[cell.row]);
      text.bytes("\t");
      text.bytes(count_.vocabulary[cell.column]);
      text.bytes("\t");
      const double value = weights_.value_of(cell.sum);
      const char* end =
          std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr;
      text.bytes({digits.data(), end});
      text.bytes("\n");
    }
    total += cells.size();
  };
  count_.write(encode, out);
  return total;
}

}  // namespace gpuidx
