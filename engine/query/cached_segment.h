#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/query/arena.h"
#include "engine/query/document_namer.h"
#include "engine/query/document_ref.h"
#include "engine/query/positions.h"
#include "engine/query/resident_terms.h"
#include "engine/query/weighted_list.h"
#include "storage/segment_reader.h"

namespace gpuidx {

// The memory that the segments of one open index share, and what they have done with it.
struct CacheBudget {
  const std::uint64_t limit;
  std::atomic<std::uint64_t> used = 0;
  std::atomic<std::uint64_t> documents_read = 0;   // for want of positions
  std::atomic<std::uint64_t> inverted_tokens = 0;  // of the segments that hold their positions

  bool is_exceeded() const { return used > limit; }
};

struct SegmentTerm {
  TermId id = kLineEnd;
  TermCounts counts;                     // zeros if the segment lacks the term
  std::optional<WeightedList> postings;  // empty then, and for a stop word
};

// A segment with whatever queries have needed of it so far. Once reading its terms, its names or
// its documents one by one has cost about as much as taking them all into memory would, that is
// done, if there is room. For one thread at a time, and of no use after an exception.
class CachedSegment {
 public:
  // Fetching and searching one document takes about as long as inverting this many.
  static constexpr std::uint64_t kInversionsPerRead = 3;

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

  // Says that so many documents were searched for a phrase.
  void count_reads(std::uint64_t documents);

  // Null until enough have been, and then unless there is room.
  Positions* positions();
  void invert();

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
  bool try_to_charge(std::uint64_t bytes);
  void charge(std::uint64_t bytes);

  std::unique_ptr<Terms> terms_ = std::make_unique<Terms>();
  SegmentReader reader_;
  std::uint32_t number_;
  CacheBudget& budget_;
  std::uint64_t bytes_ = 0;
  std::uint64_t look_ups_ = 0;
  std::uint64_t names_read_ = 0;
  std::uint64_t documents_read_ = 0;
  std::vector<Run> runs_;  // by their first document
  std::optional<TermCursor> dictionary_;
  std::optional<ResidentTerms> resident_;
  std::optional<TermsById> spellings_;
  StringList names_;  // of the first documents
  std::optional<Positions> positions_;
};

}  // namespace gpuidx
