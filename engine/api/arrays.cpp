// The methods of Index that give its text as numbers.
#include <fmt/core.h>

#include <algorithm>

#include "engine/api/index.h"
#include "engine/query/document_namer.h"
#include "engine/query/runs.h"
#include "engine/require.h"
#include "engine/train/document_terms.h"
#include "engine/train/training_run.h"

namespace gpuidx {
namespace {

Vocabulary number_words(const Snapshot& index, const WordChoice& choice, std::uint64_t memory) {
  if (!choice.words) return {index, choice.filter, memory};
  Vocabulary vocabulary;
  for (const std::string& word : *choice.words) {
    if (!vocabulary.add(word, 0)) throw UsageError(fmt::format("'{}' is listed twice", word));
  }
  return vocabulary;
}

}  // namespace

std::vector<std::string> Index::document_ids() const {
  require_segments(snapshot(), "list its documents");
  std::vector<std::string> ids;
  DocumentNamer namer(snapshot());
  for_each_run(snapshot(), resources().working_memory(), [&](SegmentReader& segment) {
    const auto visit = [&](const Run& run) {
      for (const DocId document : documents_in(run)) {
        ids.push_back(namer.name(segment.name(document), run.start.input));
      }
    };
    return SegmentVisitor{0, visit};
  });
  return ids;
}

SparseMatrix<std::int32_t> Index::document_terms(const WordChoice& words,
                                                 const StageProgress& progress) const {
  const std::uint64_t memory = resources().working_memory();
  const Vocabulary vocabulary = number_words(snapshot(), words, memory / 2);
  return count_document_terms(snapshot(), vocabulary, resources().thread_count(),
                              memory - std::min(vocabulary.bytes(), memory / 2),
                              progress ? progress : CooccurObserver().progress);
}

TokenIds Index::tokens(const WordChoice& words, const TokenIdOptions& options) const {
  const std::uint64_t memory = resources().working_memory();
  return {snapshot(), number_words(snapshot(), words, memory), options, memory / 2,
          resources().thread_count()};
}

SparseMatrix<double> Index::cooccurrence(const CorpusOptions& corpus, CooccurrenceWindow window,
                                         const CooccurObserver& observer) const {
  require_range("--window", window.width, 1, CooccurrenceWindow::kWidest);
  const std::uint64_t room = resources().working_memory() / 2;
  CooccurOptions options;
  options.output = kNoOutput;
  options.format = CooccurrenceFormat::kNpz;  // which leaves out no word
  options.corpus = corpus;
  options.window = window;
  options.resources = resources();
  options.resources.memory = std::max(Resources::kBaseMemory + room, Resources::kLeastMemory);

  SparseMatrix<double> matrix;
  std::int64_t size = 0;
  options.receive = [&](std::span<const CooccurrenceRecord> records) {
    SparseMatrix<double>::require_room(size + records.size(), room);
    std::int32_t* const columns = matrix.columns.reserve(size + records.size());
    double* const values = matrix.values.reserve(size + records.size());
    for (const CooccurrenceRecord& record : records) {
      const WordId row = record.word - CooccurrenceRecord::kFirstWord;
      if (matrix.row_starts.size() <= row) matrix.row_starts.resize(row + 1, size);
      columns[size] = static_cast<std::int32_t>(record.context - CooccurrenceRecord::kFirstWord);
      values[size++] = record.value;
    }
  };
  matrix.width = write_cooccurrences(snapshot(), options, observer).words;
  matrix.row_starts.resize(matrix.width + 1, size);
  return matrix;
}

}  // namespace gpuidx
