#include "engine/query/cached_segment.h"

#include <algorithm>

namespace gpuidx {
namespace {

constexpr std::uint64_t kCursorBytes = 32 << 10;

// Looking a term or a name up in the file takes about as long as loading this many.
constexpr std::uint64_t kTermsPerLookUp = 80;
constexpr std::uint64_t kNamesPerLookUp = 30;
constexpr std::uint64_t kMostNameBytes = std::uint64_t{1} << 30;  // within a StringList's limit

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

CachedSegment::~CachedSegment() {
  budget_.used -= bytes_;
  if (positions_) budget_.inverted_tokens -= reader_.header().size.tokens;
}

DocumentRef CachedSegment::ref(DocId document) const {
  // A bisection without branches, since a ranking calls this for each hit that it tries.
  const Run* run = runs_.data();
  for (std::size_t size = runs_.size(); size > 1; size -= size / 2) {
    run += size / 2 * static_cast<std::size_t>(run[size / 2].first <= document);
  }
  return {run->start, document, number_};
}

std::string CachedSegment::name(DocId document, DocumentNamer& namer) {
  if (document < names_.size()) return std::string(names_[document]);
  const auto read = [&](DocId id) { return namer.name(reader_.name(id), ref(id).run.input); };
  const std::size_t documents = reader_.documents().size();
  if (++names_read_ == documents / kNamesPerLookUp) {
    while (names_.size() < documents && names_.bytes.size() < kMostNameBytes) {
      const std::string next = read(names_.size());
      if (!try_to_charge(2 * (next.size() + sizeof(std::uint32_t)))) break;
      names_.push_back(next);
    }
  }
  return read(document);
}

SegmentTerm& CachedSegment::term(const std::string& spelling, const Weigher& weigher) {
  auto& [arena, by_spelling] = *terms_;
  if (const auto known = by_spelling.find(spelling); known != by_spelling.end()) {
    if (known->second.postings) known->second.postings->weigh(weigher);
    return known->second;
  }
  const std::size_t bytes_before = arena.bytes();
  char* const key = static_cast<char*>(arena.allocate(spelling.size(), 1));
  SegmentTerm& term = by_spelling[{key, spelling.copy(key, spelling.size())}];
  if (const std::optional<StoredTerm> found = look_up(spelling)) {
    const TermPlace& place = found->place;
    term.id = place.id;
    term.counts = found->counts;
    if (place.posting_bytes != 0) {
      term.postings.emplace(resident_ ? resident_->postings(place) : reader_.packed_postings(place),
                            term.counts.documents, reader_.documents(), weigher, &arena);
    }
  }
  charge(arena.bytes() - bytes_before);
  return term;
}

TermId CachedSegment::id_of(const std::string& spelling) {
  const auto known = terms_->by_spelling.find(spelling);
  if (known != terms_->by_spelling.end()) return known->second.id;
  const std::optional<StoredTerm> found = look_up(spelling);
  return found ? found->place.id : kLineEnd;
}

const TermsById& CachedSegment::spellings() {
  if (!spellings_) charge(spellings_.emplace(reader_.terms()).bytes());
  return *spellings_;
}

void CachedSegment::count_reads(std::uint64_t documents) {
  documents_read_ += documents;
  budget_.documents_read += documents;
}

Positions* CachedSegment::positions() {
  if (documents_read_ * kInversionsPerRead > reader_.documents().size()) invert();
  return positions_ ? &*positions_ : nullptr;
}

void CachedSegment::invert() {
  if (positions_ || !try_to_charge(Positions::bytes_for(reader_.header()))) return;
  positions_.emplace(reader_);
  budget_.inverted_tokens += reader_.header().size.tokens;
}

void CachedSegment::trim() {
  if (!budget_.is_exceeded()) return;
  bytes_ -= terms_->arena.bytes();
  budget_.used -= terms_->arena.bytes();
  terms_ = std::make_unique<Terms>();
}

void CachedSegment::rest() {
  dictionary_.reset();
  reader_.rest();
}

std::optional<StoredTerm> CachedSegment::look_up(const std::string& spelling) {
  const SegmentHeader& header = reader_.header();
  const std::uint64_t estimate = ResidentTerms::bytes_for(header);
  if (!resident_ && look_ups_++ > header.terms / kTermsPerLookUp && try_to_charge(estimate)) {
    charge(std::max(resident_.emplace(reader_).bytes(), estimate) - estimate);
  }
  std::optional<StoredTerm> found;
  if (resident_) {
    found = resident_->find(spelling);
  } else {
    if (!dictionary_) dictionary_.emplace(reader_.terms(), Access::kLookUp);
    if (dictionary_->find(spelling)) found = {dictionary_->place(), dictionary_->counts()};
  }
  if (found && found->place.id >= kFirstTerm + header.terms) throw MalformedData();
  return found;
}

// Some of the budget is left to the terms, whose growth would otherwise evict the whole segment.
bool CachedSegment::try_to_charge(std::uint64_t bytes) {
  if (budget_.used + bytes > budget_.limit / 4 * 3) return false;
  charge(bytes);
  return true;
}

void CachedSegment::charge(std::uint64_t bytes) {
  bytes_ += bytes;
  budget_.used += bytes;
}

}  // namespace gpuidx
