#include "engine/query/cached_segment.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::uint64_t kAllocatorBytes = 160;  // that a term's several blocks of memory waste
constexpr std::uint64_t kCursorBytes = 32 << 10;

// Inverting a document takes about as long as fetching and searching it this many times.
constexpr std::uint64_t kReadsPerInversion = 2;

}  // namespace

CachedSegment::CachedSegment(const Table& segments, const SegmentEntry& entry, std::uint32_t number,
                             CacheBudget& budget)
    : reader_(segments, entry, Access::kLookUp),
      number_(number),
      budget_(budget),
      runs_(reader_.runs()) {
  std::ranges::sort(runs_, {}, &Run::first);
  if (runs_.empty() || runs_.front().first != 0) throw MalformedData();
  charge(sizeof(*this) + kCursorBytes + reader_.bytes() + runs_.size() * sizeof(Run));
}

DocumentRef CachedSegment::ref(DocId document) const {
  const auto run = std::prev(std::ranges::upper_bound(runs_, document, {}, &Run::first));
  return {run->start, document, number_};
}

SegmentTerm& CachedSegment::term(const std::string& spelling, const Weigher& weigher) {
  const auto [entry, is_new] = terms_.try_emplace(spelling);
  SegmentTerm& term = entry->second;
  if (!is_new) {
    if (term.postings) term.postings->weigh(weigher);
    return term;
  }
  if (const TermCursor* found = look_up(spelling)) {
    const TermPlace& place = found->place();
    term.id = place.id;
    term.counts = found->counts();
    if (place.posting_bytes != 0) {
      term.postings.emplace(reader_.packed_postings(place), term.counts.documents,
                            reader_.documents(), weigher);
    }
  }
  const std::uint64_t bytes = sizeof(*entry) + kAllocatorBytes + spelling.size() +
                              (term.postings ? term.postings->bytes() : 0);
  term_bytes_ += bytes;
  charge(bytes);
  return term;
}

TermId CachedSegment::id_of(const std::string& spelling) {
  if (const auto known = terms_.find(spelling); known != terms_.end()) return known->second.id;
  const TermCursor* found = look_up(spelling);
  return found != nullptr ? found->place().id : kLineEnd;
}

const TermsById& CachedSegment::spellings() {
  if (!spellings_) charge(spellings_.emplace(reader_.terms()).bytes());
  return *spellings_;
}

void CachedSegment::count_reads(std::uint64_t documents) {
  documents_read_ += documents;
  if (positions_ || documents_read_ <= kReadsPerInversion * reader_.documents().size()) return;
  // Some of the budget is left to the terms, whose growth would otherwise evict the positions.
  const std::uint64_t bytes = Positions::bytes_for(reader_.header());
  if (budget_.used + bytes > budget_.limit / 4 * 3) return;
  charge(bytes);
  positions_.emplace(reader_);
}

void CachedSegment::trim() {
  if (!budget_.is_exceeded()) return;
  terms_.clear();
  bytes_ -= term_bytes_;
  budget_.used -= std::exchange(term_bytes_, 0);
}

void CachedSegment::rest() {
  dictionary_.reset();
  reader_.rest();
}

const TermCursor* CachedSegment::look_up(const std::string& spelling) {
  if (!dictionary_) dictionary_.emplace(reader_.terms(), Access::kLookUp);
  if (!dictionary_->find(spelling)) return nullptr;
  if (dictionary_->place().id >= kFirstTerm + reader_.header().terms) throw MalformedData();
  return &*dictionary_;
}

void CachedSegment::charge(std::uint64_t bytes) {
  bytes_ += bytes;
  budget_.used += bytes;
}

}  // namespace gpuidx
