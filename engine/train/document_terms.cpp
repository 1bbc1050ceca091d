// Each segment's rows are counted by one thread. Only then is it known where they go in the whole
// matrix, and they move there.
#include "engine/train/document_terms.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/query/runs.h"
#include "engine/train/word_map.h"
#include "kernels/common/parallel.h"
#include "kernels/cpu/row_accumulator.h"

namespace gpuidx {
namespace {

using CountMatrix = SparseMatrix<std::int32_t>;

struct SegmentRows {
  CountMatrix matrix;
  std::vector<Run> runs;
};

CountMatrix count_segment(SegmentReader& segment, const Vocabulary& vocabulary) {
  const WordMap map(vocabulary, segment.terms(), {});
  CountMatrix matrix;
  std::size_t size = 0;
  const CellSink keep = [&](std::span<const Cell> cells) {
    std::int32_t* const columns = matrix.columns.reserve(size + cells.size());
    std::int32_t* const values = matrix.values.reserve(size + cells.size());
    std::size_t next = size;
    for (const Cell& cell : cells) {
      columns[next] = static_cast<std::int32_t>(cell.column);
      values[next++] = static_cast<std::int32_t>(cell.sum);
    }
    size = next;
  };
  RowAccumulator accumulator(vocabulary.size());
  std::vector<WordId> words;
  for (DocId document = 0; document < segment.documents().size(); ++document) {
    const std::span<const TermId> entries = segment.entries(document);
    words.resize(std::max(words.size(), entries.size()));
    accumulator.count_row(document, map.translate(entries, words.data()), keep);
    accumulator.flush(keep);
    matrix.row_starts.push_back(static_cast<std::int64_t>(size));
  }
  return matrix;
}

CountMatrix join_segments(std::vector<SegmentRows>& segments, unsigned threads) {
  struct PlacedRun {
    const CountMatrix* part;
    Run run;
    std::int64_t first_cell = 0;  // in the whole
  };
  std::map<DocumentOrder, PlacedRun> places;
  for (const SegmentRows& segment : segments) {
    for (const Run& run : segment.runs) places.emplace(run.start, PlacedRun{&segment.matrix, run});
  }
  CountMatrix whole;
  for (auto& [start, place] : places) {
    place.first_cell = whole.row_starts.back();
    const auto starts = std::span(place.part->row_starts).subspan(place.run.first);
    for (const std::int64_t end : starts.subspan(1, place.run.documents)) {
      whole.row_starts.push_back(place.first_cell + end - starts[0]);
    }
  }
  whole.columns.reserve(whole.cells());
  whole.values.reserve(whole.cells());
  run_in_parallel(segments.size(), threads, [&](std::size_t i) {
    const CountMatrix part = std::move(segments[i].matrix);  // and is freed as the whole fills
    for (const Run& run : segments[i].runs) {
      const std::int64_t from = part.row_starts[run.first];
      const std::int64_t count = part.row_starts[run.first + run.documents] - from;
      const std::int64_t to = places.at(run.start).first_cell;
      std::copy_n(part.columns.data() + from, count, whole.columns.data() + to);
      std::copy_n(part.values.data() + from, count, whole.values.data() + to);
    }
  });
  return whole;
}

}  // namespace

CountMatrix count_document_terms(const Snapshot& index, const Vocabulary& vocabulary,
                                 unsigned threads, std::uint64_t memory,
                                 const StageProgress& progress) {
  require_segments(index, "count the terms of each document");
  const std::vector<SegmentEntry> entries = index.segments();
  std::uint64_t thread_bytes = 0;
  for (const SegmentEntry& entry : entries) {
    thread_bytes = std::max(thread_bytes, entry.size.tokens * sizeof(std::int32_t));
  }
  thread_bytes += (vocabulary.size() + 1) * RowAccumulator::kBytesPerWord;
  threads = std::clamp<std::uint64_t>(memory / 4 / thread_bytes, 1, threads);
  const std::uint64_t room = memory - std::min(memory / 2, threads * thread_bytes);

  std::vector<SegmentRows> segments(entries.size());
  std::mutex mutex;
  std::uint64_t cells = 0;
  std::uint64_t documents = 0;
  run_in_parallel(entries.size(), threads, [&](std::size_t i) {
    SegmentReader segment(index.segment_table(), entries[i], Access::kScan);
    segments[i] = {count_segment(segment, vocabulary), segment.runs()};
    const std::lock_guard lock(mutex);
    CountMatrix::require_room(cells += segments[i].matrix.cells(), room);
    progress("counting", documents += entries[i].size.documents, index.commit().size.documents);
  });
  CountMatrix whole = join_segments(segments, threads);
  whole.width = vocabulary.size();
  return whole;
}

}  // namespace gpuidx
