#include "engine/query/cached_segment.h"

#include <algorithm>

namespace gpuidx {
namespace {

constexpr std::uint64_t kCursorBytes = 32 << 10;

// Looking a name up in the file takes about as long as loading this many.
constexpr std::uint64_t kNamesPerLookUp = 80;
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
  allowance_.charge(sizeof(*this) + sizeof(Terms) + kCursorBytes + reader_.bytes() +
                    runs_.size() * sizeof(Run));
}

CachedSegment::~CachedSegment() {
  for (const Cache cache : kCaches) {
    if (has(cache)) budget_.tokens_with[cache] -= reader_.header().size.tokens;
  }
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
  if (names_read_++ == documents / kNamesPerLookUp + 1) {
    while (names_.size() < documents && names_.bytes.size() < kMostNameBytes) {
      const std::string next = read(names_.size());
      if (!allowance_.try_to_charge(2 * (next.size() + sizeof(std::uint32_t)))) break;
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
      term.postings.emplace(packed_postings(place), term.counts.documents, reader_.documents(),
                            weigher, &arena);
    }
  }
  allowance_.charge(arena.bytes() - bytes_before);
  return term;
}

TermId CachedSegment::id_of(const std::string& spelling) {
  const auto known = terms_->by_spelling.find(spelling);
  if (known != terms_->by_spelling.end()) return known->second.id;
  const std::optional<StoredTerm> found = look_up(spelling);
  return found ? found->place.id : kLineEnd;
}

const TermsById& CachedSegment::spellings() {
  if (!spellings_) allowance_.charge(spellings_.emplace(reader_.terms()).bytes());
  return *spellings_;
}

std::string_view CachedSegment::packed_entries(DocId document) {
  const std::uint32_t size = reader_.documents()[document].stream_bytes;
  if (loaded_stream_) return loaded_stream_->read(reader_.stream_offset(document), size);
  lose(Cache::kStream, kTimePerSeek + size / 2);
  return reader_.packed_entries(document, document + 1);
}

Positions* CachedSegment::positions() {
  make_if_repaid(Cache::kPositions);
  make_if_repaid(Cache::kStream);
  return positions_ ? &*positions_ : nullptr;
}

void CachedSegment::make(Cache cache) {
  if (has(cache)) return;
  time_lost_[cache] = 0;  // so an attempt that fails is repaid before the next
  switch (cache) {
    case Cache::kTerms:
      load_terms();
      break;
    case Cache::kStream:
      load_stream();
      break;
    case Cache::kPositions:
      invert();
      break;
  }
  if (has(cache)) budget_.tokens_with[cache] += reader_.header().size.tokens;
}

void CachedSegment::trim() {
  if (!budget_.is_exceeded()) return;
  allowance_.refund(terms_->arena.bytes());
  terms_ = std::make_unique<Terms>();
}

void CachedSegment::rest() {
  dictionary_.reset();
  reader_.rest();
}

std::optional<StoredTerm> CachedSegment::look_up(const std::string& spelling) {
  make_if_repaid(Cache::kTerms);
  std::optional<StoredTerm> found;
  if (loaded_terms_) {
    found = loaded_terms_->find(spelling);
  } else {
    lose(Cache::kTerms, kTimePerSeek);
    if (!dictionary_) dictionary_.emplace(reader_.terms(), Access::kLookUp);
    if (dictionary_->find(spelling)) found = {dictionary_->place(), dictionary_->counts()};
  }
  if (found && found->place.id >= kFirstTerm + reader_.header().terms) throw MalformedData();
  return found;
}

std::string_view CachedSegment::packed_postings(const TermPlace& place) {
  if (loaded_postings_) return loaded_postings_->read(place.posting_offset, place.posting_bytes);
  lose(Cache::kTerms, kTimePerSeek);
  return reader_.packed_postings(place);
}

bool CachedSegment::has(Cache cache) const {
  return PerCache<bool>{
      {loaded_terms_.has_value(), loaded_stream_.has_value(), positions_.has_value()}}[cache];
}

void CachedSegment::lose(Cache cache, std::uint64_t time) {
  time_lost_[cache] += time;
  budget_.time_lost[cache] += time;
}

void CachedSegment::make_if_repaid(Cache cache) {
  if (time_lost_[cache] > time_to_make(cache, 1, reader_.header().size.tokens)) make(cache);
}

// Postings take about half a byte for each word of ordinary text.
void CachedSegment::load_terms() {
  const SegmentHeader& header = reader_.header();
  auto postings = load_blob(reader_.posting_pages(), header.size.length / 2, budget_);
  auto terms = postings ? LoadedTerms::load(reader_.terms(), budget_) : std::nullopt;
  if (!postings || !terms) return;
  loaded_postings_.emplace(*std::move(postings));
  loaded_terms_.emplace(*std::move(terms));
}

// With positions, only a rare phrase is still sought in the stream.
void CachedSegment::load_stream() {
  const std::uint64_t size = reader_.stream_offset(reader_.documents().size());
  auto stream = positions_ ? std::nullopt : load_blob(reader_.stream_pages(), size, budget_);
  if (!stream) return;
  if (stream->size() != size) throw MalformedData();
  loaded_stream_.emplace(*std::move(stream));
}

void CachedSegment::invert() {
  const std::uint64_t bytes = Positions::bytes_for(reader_.header());
  const std::uint64_t freed = loaded_stream_ ? std::min(loaded_stream_->bytes(), bytes) : 0;
  if (!allowance_.try_to_charge(bytes - freed)) return;
  if (loaded_stream_) budget_.tokens_with[Cache::kStream] -= reader_.header().size.tokens;
  loaded_stream_.reset();
  allowance_.charge(freed);
  positions_.emplace(reader_);
}

}  // namespace gpuidx
