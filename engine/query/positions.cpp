#include "engine/query/positions.h"

#include <algorithm>
#include <numeric>

namespace gpuidx {
namespace {

constexpr std::ptrdiff_t kStep = 16;
constexpr std::ptrdiff_t kLeap = 256;
constexpr std::size_t kLookAhead = 16;

// Copies to `kept` each position p for which `list` has p + shift, and returns how many. `kept` may
// be where the positions are.
std::size_t keep_followed(std::span<const std::uint32_t> positions, std::uint32_t shift,
                          std::span<const std::uint32_t> list, std::uint32_t* kept) {
  const std::uint32_t* at = list.data();
  const std::uint32_t* const end = at + list.size();
  std::size_t size = 0;
  for (const std::uint32_t position : positions) {
    const std::uint32_t wanted = position + shift;
    if (end - at >= kStep && at[kStep - 1] < wanted) {
      while (end - at >= kLeap && at[kLeap - 1] < wanted) at += kLeap;
      while (end - at >= kStep && at[kStep - 1] < wanted) at += kStep;
    }
    std::uint32_t found = 0;
    if (end - at >= kStep) [[likely]] {
      for (std::ptrdiff_t i = 0; i < kStep; ++i) found += at[i] == wanted ? 1 : 0;
    } else {
      found = std::count(at, end, wanted);
    }
    kept[size] = position;
    size += found;
  }
  return size;
}

}  // namespace

Positions::Positions(SegmentReader& segment) : starts_(kFirstTerm + segment.header().terms + 1) {
  TermCursor term(segment.terms(), Access::kScan);
  for (bool more = term.seek(""); more; more = term.next()) {
    if (term.place().id + std::size_t{1} >= starts_.size()) throw MalformedData();
    starts_[term.place().id + 1] = term.counts().count;
  }
  if (std::reduce(starts_.begin(), starts_.end(), std::uint64_t{0}) >> 32 != 0) {
    throw MalformedData();
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  // The markers' positions all go to one spare place.
  const std::uint32_t spare = starts_.back();
  std::uint32_t* const positions = positions_.reserve(spare + 1);
  std::vector<std::uint32_t> next = starts_;
  next[kLineEnd] = next[kGap] = spare;
  std::uint32_t position = 0;
  for (DocId document = 0; document < segment.documents().size(); ++document) {
    const std::span<const TermId> entries = segment.entries(document);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const TermId soon = entries[std::min(i + kLookAhead, entries.size() - 1)];
      __builtin_prefetch(positions + next[soon], 1);
      const TermId id = entries[i];
      positions[next[id]] = position;
      next[id] = std::min(next[id] + 1, spare);
      position += id != kLineEnd ? 1 : 0;
    }
    document_ends_.push_back(++position);
    document_at_.resize(((position - 1) >> kStrideBits) + 1, document);
  }
  if (!std::equal(starts_.begin() + kFirstTerm + 1, starts_.end(), next.begin() + kFirstTerm)) {
    throw MalformedData();
  }
}

// The matches of a very common term take up to a quarter as much as the positions.
std::uint64_t Positions::bytes_for(const SegmentHeader& header) {
  const std::uint64_t numbers =
      header.size.tokens / 4 * 5 + 2 * (header.terms + header.size.documents);
  return numbers * sizeof(std::uint32_t);
}

// A match is known by the position of its rarest term, and the others narrow the matches in turn.
std::vector<Posting> Positions::find(std::span<const TermId> phrase) {
  std::vector<std::uint32_t> places(phrase.size());
  std::ranges::iota(places, 0);
  std::ranges::sort(places, {}, [&](std::uint32_t place) { return of(phrase[place]).size(); });
  const std::uint32_t anchor = places.front();
  std::span<const std::uint32_t> matches = of(phrase[anchor]);
  while (!matches.empty() && matches.front() < anchor) matches = matches.subspan(1);
  if (matches_.size() < matches.size()) matches_.resize(matches.size());
  for (const std::uint32_t place : std::span(places).subspan(1)) {
    matches = {matches_.data(),
               keep_followed(matches, place - anchor, of(phrase[place]), matches_.data())};
  }
  return gather(matches);
}

std::vector<Posting> Positions::gather(std::span<const std::uint32_t> matches) const {
  std::vector<Posting> postings;
  std::uint32_t end = 0;
  for (const std::uint32_t position : matches) {
    if (position >= end) {
      DocId document = document_at_[position >> kStrideBits];
      while (document_ends_[document] <= position) ++document;
      end = document_ends_[document];
      postings.push_back({document, 0});
    }
    ++postings.back().frequency;
  }
  return postings;
}

}  // namespace gpuidx
