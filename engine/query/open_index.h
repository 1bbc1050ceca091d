#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/job/resources.h"
#include "engine/query/cached_segment.h"
#include "engine/query/document_namer.h"
#include "engine/query/phrase.h"
#include "engine/query/string_set.h"
#include "engine/text/analyzer.h"
#include "storage/merged_terms.h"
#include "storage/snapshot.h"

namespace gpuidx {

// An index held open for queries. It reads nothing until it is asked, and keeps what it has read in
// up to half of the resources' memory, so that later queries take microseconds. One thread at a
// time may use it.
class OpenIndex {
 public:
  explicit OpenIndex(Snapshot snapshot, const Resources& resources = {})
      : OpenIndex(std::move(snapshot), resources, resources.working_memory()) {}

  // For one that has only `memory` bytes of the resources' working memory.
  OpenIndex(Snapshot snapshot, const Resources& resources, std::uint64_t memory);

  const Snapshot& snapshot() const { return snapshot_; }
  const CorpusSize& size() const { return snapshot_.commit().size; }
  const Resources& resources() const { return resources_; }
  Analyzer& analyzer() { return analyzer_; }

  // The other half of the memory, which is the queries' own.
  std::uint64_t query_memory() const { return budget_.limit; }

  // Zeros for a term that does not occur.
  TermCounts counts(std::string_view term);

  // To call before the segments are searched. It makes the caches that earlier queries have repaid,
  // on all the threads; left alone, each segment would do so in some query of its own.
  void make_caches();

  // A rough guess at the nanoseconds that one core takes to look the phrase up in every segment.
  double time_to_find(const Phrase& phrase);

  std::span<const SegmentEntry> segments();

  // The threads that may each hold a segment at once.
  unsigned segment_threads();

  // Those of them that a job of so many nanoseconds repays.
  unsigned threads_for(double time) {
    return time < kTimeThatRepaysThreads ? 1 : segment_threads();
  }

  // After segments(), several threads may each visit a different one.
  void visit(std::uint32_t segment, const std::function<void(CachedSegment&)>& visitor);

  // Calls visitor(i, segment) for each of the documents, a segment at a time.
  void visit_each(std::span<const DocumentRef> documents,
                  const std::function<void(std::size_t, CachedSegment&)>& visitor);

  // Each document's name, as DocumentNamer gives it.
  std::vector<std::string> names(std::span<const DocumentRef> documents);

 private:
  static constexpr double kTimeThatRepaysThreads = 2e6;

  TermCounts look_up(std::string_view term);
  void load_totals_if_repaid();

  Snapshot snapshot_;
  Resources resources_;
  Analyzer analyzer_;
  MergedTerms totals_;
  std::uint64_t seeks_in_totals_ = 0;
  StringSet counted_;
  std::vector<TermCounts> counts_;  // of each of those
  DocumentNamer namer_;
  CacheBudget budget_;
  std::vector<LoadedTerms> loaded_totals_;
  std::optional<std::vector<SegmentEntry>> entries_;
  unsigned segment_threads_ = 0;
  std::vector<std::unique_ptr<CachedSegment>> cached_;
  std::vector<std::string> unvisited_files_;  // of the segments that are not kept open
};

}  // namespace gpuidx
