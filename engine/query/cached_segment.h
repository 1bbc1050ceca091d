#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/query/arena.h"
#include "engine/query/cache_budget.h"
#include "engine/query/document_namer.h"
#include "engine/query/document_ref.h"
#include "engine/query/loaded_table.h"
#include "engine/query/positions.h"
#include "engine/query/weighted_list.h"
#include "storage/segment_reader.h"

namespace gpuidx {

struct SegmentTerm {
  TermId id = kLineEnd;
  TermCounts counts;                     // zeros if the segment lacks the term
  std::optional<WeightedList> postings;  // empty then, and for a stop word
};

// A segment with whatever queries have needed of it so far. For one thread at a time, and of no use
// after an exception.
class CachedSegment {
 public:
  CachedSegment(const Table& segments, const SegmentEntry& entry, std::uint32_t number,
                CacheBudget& budget);
  CachedSegment(const CachedSegment&) = delete;
  CachedSegment& operator=(const CachedSegment&) = delete;
  ~CachedSegment();

  SegmentReader& reader() { return reader_; }
  std::span<const Run> runs() const { return runs_; }
  DocumentRef ref(DocId document) const;
  std::string name(DocId document, DocumentNamer& namer);

  // The term lasts until trim().
  SegmentTerm& term(const std::string& spelling, const Weigher& weigher);

  // kLineEnd if the segment lacks the term.
  TermId id_of(const std::string& spelling);
  const TermsById& spellings();

  // A document's stream as it is stored. It lasts until the next call, or until a cache is made.
  std::string_view packed_entries(DocId document);

  // Says that a phrase was sought in the stream for so many nanoseconds.
  void miss_positions(std::uint64_t time) { lose(Cache::kPositions, time); }

  // Null until they have been missed for long enough, and then unless there is room.
  Positions* positions();

  // Does nothing if the segment has it, or if there is no room.
  void make(Cache cache);
  bool has(Cache cache) const;

  // Forgets the terms if the budget is exceeded.
  void trim();

  // Lets go of the segment's file, which the next read takes up again.
  void rest();

 private:
  struct Terms {
    Arena arena;
    std::pmr::unordered_map<std::string_view, SegmentTerm> by_spelling{&arena};
  };

  std::optional<StoredTerm> look_up(const std::string& spelling);
  std::string_view packed_postings(const TermPlace& place);
  void lose(Cache cache, std::uint64_t time);
  void make_if_repaid(Cache cache);
  void load_terms();
  void load_stream();
  void invert();

  std::unique_ptr<Terms> terms_ = std::make_unique<Terms>();
  SegmentReader reader_;
  std::uint32_t number_;
  CacheBudget& budget_;
  Allowance allowance_{budget_};  // for all but the loaded tables, which have their own
  std::uint64_t names_read_ = 0;
  PerCache<std::uint64_t> time_lost_;
  std::vector<Run> runs_;  // by their first document
  std::optional<TermCursor> dictionary_;
  std::optional<LoadedTerms> loaded_terms_;
  std::optional<LoadedValues> loaded_postings_;  // with those
  std::optional<LoadedValues> loaded_stream_;
  std::optional<TermsById> spellings_;
  StringList names_;  // of the first documents
  std::optional<Positions> positions_;
};

}  // namespace gpuidx
