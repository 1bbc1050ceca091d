#include "engine/query/phrase.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <ranges>
#include <utility>

#include "kernels/common/stream_reader.h"
#include "kernels/cpu/packed_pairs.h"

namespace gpuidx {
namespace {

// Positions take a step for each of the phrase's terms at each occurrence of its rarest. Past this
// many steps a token, as for a long phrase in repetitive text, reading the stream is quicker.
constexpr std::uint64_t kMostStepsPerToken = 4;

// Leaves room for the rounding of two weights.
constexpr float kSafeShare = 1 - 0x1p-20F;

struct Candidate {
  DocId document;
  float bound;  // on the phrase's weight
};

// A phrase is never more frequent than one of its terms, and so never weighs more.
std::vector<Candidate> candidates_in(std::vector<WeightedList*> lists, float least_weight) {
  std::ranges::sort(lists, {}, [](WeightedList* list) { return std::pair(list->size(), list); });
  lists.erase(std::ranges::unique(lists).begin(), lists.end());
  std::vector<Candidate> candidates;
  WeightedList& rarest = *lists.front();
  for (std::size_t block = 0; block < rarest.blocks().size(); ++block) {
    if (rarest.blocks()[block].bound < least_weight) continue;
    const WeightedList::Postings postings = rarest.postings(block);
    for (std::uint32_t i = 0; i < postings.size; ++i) {
      if (postings.weights[i] < least_weight) continue;
      candidates.push_back({postings.documents[i], postings.weights[i]});
    }
  }
  for (WeightedList* list : std::span(lists).subspan(1)) {
    std::size_t kept = 0;
    std::size_t block = 0;
    for (const auto [document, bound] : candidates) {
      block = list->block_of(document, block);
      if (block == list->blocks().size()) break;
      const float weight = list->weight_of(document, block);
      if (weight == 0 || weight < least_weight) continue;
      candidates[kept++] = {document, std::min(bound, weight)};
    }
    candidates.resize(kept);
  }
  return candidates;
}

std::vector<Candidate> every_document(const SegmentReader& segment) {
  std::vector<Candidate> candidates(segment.documents().size());
  for (DocId document = 0; document < candidates.size(); ++document) {
    candidates[document] = {document, 1};
  }
  return candidates;
}

// Counts a phrase in the documents of a segment.
class StreamSearch {
 public:
  StreamSearch(CachedSegment& segment, std::vector<TermId> ids) : segment_(segment) {
    // The higher an id, the rarer its term.
    const auto rarity = [](auto pair) { return std::uint64_t{pair.first} * pair.second; };
    rarest_pair_ = std::ranges::max(
        ids | std::views::pairwise_transform([](TermId a, TermId b) { return EntryPair(a, b); }),
        {}, rarity);
    if (ids.size() > 2) matcher_.emplace(std::move(ids));
  }

  // The nanoseconds that this has taken, but for reading the file.
  std::uint64_t time() const { return time_; }

  // Only a document that holds the rarest pair of a longer phrase is unpacked.
  std::uint32_t matches_in(DocId document) {
    SegmentReader& reader = segment_.reader();
    const std::uint32_t entries = reader.documents()[document].entries;
    const std::string_view packed = segment_.packed_entries(document);
    const std::uint32_t pairs =
        count_packed_pairs(packed, entries, rarest_pair_.first, rarest_pair_.second);
    time_ += kTimePerDocument + entries / kEntriesSiftedPerNanosecond + kTimePerPair * pairs;
    if (pairs == 0 || !matcher_) return pairs;
    time_ += kTimePerUnpackedEntry * entries;
    std::uint32_t matches = 0;
    matcher_->for_each_match(reader.unpack_entries(document, packed),
                             [&](std::size_t) { ++matches; });
    return matches;
  }

 private:
  static constexpr std::uint64_t kTimePerDocument = 100;
  static constexpr std::uint64_t kEntriesSiftedPerNanosecond = 6;
  static constexpr std::uint64_t kTimePerPair = 10;
  static constexpr std::uint64_t kTimePerUnpackedEntry = 2;

  CachedSegment& segment_;
  EntryPair rarest_pair_;
  std::optional<PhraseMatcher> matcher_;
  std::uint64_t time_ = 0;
};

// If only the `best` are wanted, the candidates are read by falling bound until none can join them.
std::vector<Posting> read_candidates(CachedSegment& segment, std::vector<TermId> ids,
                                     std::vector<Candidate> candidates, const Weigher& weigher,
                                     std::size_t best) {
  const auto promise = [](const Candidate& c) { return std::pair(-c.bound, c.document); };
  if (best != 0 && candidates.size() > best) std::ranges::sort(candidates, {}, promise);
  StreamSearch search(segment, std::move(ids));
  std::vector<Posting> postings;
  std::priority_queue<float, std::vector<float>, std::greater<>> best_weights;
  for (const auto [document, bound] : candidates) {
    if (best != 0 && best_weights.size() == best && bound < kSafeShare * best_weights.top()) break;
    const std::uint32_t matches = search.matches_in(document);
    if (matches == 0) continue;
    postings.push_back({document, matches});
    best_weights.push(weigher(matches, segment.reader().documents()[document].length));
    if (best_weights.size() > best) best_weights.pop();
  }
  segment.miss_positions(search.time());
  std::ranges::sort(postings, {}, &Posting::document);
  return postings;
}

}  // namespace

PhraseMatcher::PhraseMatcher(std::vector<TermId> ids)
    : ids_(std::move(ids)), fallback_(ids_.size() + 1) {
  for (std::size_t i = 1; i < ids_.size(); ++i) fallback_[i + 1] = step(fallback_[i], ids_[i]);
}

std::vector<Posting> find_phrase(CachedSegment& segment, const Phrase& phrase,
                                 const Weigher& weigher, const PhraseCutoff& cutoff) {
  const std::uint64_t tokens = segment.reader().header().size.tokens;
  std::vector<TermId> ids;
  std::vector<WeightedList*> lists;
  std::uint64_t rarest_count = tokens;
  for (const std::string& spelling : phrase) {
    SegmentTerm& term = segment.term(spelling, weigher);
    if (term.counts.count == 0) return {};
    ids.push_back(term.id);
    if (term.postings) lists.push_back(&*term.postings);
    rarest_count = std::min(rarest_count, term.counts.count);
  }

  const bool suits_positions = rarest_count * ids.size() <= kMostStepsPerToken * tokens;
  if (Positions* positions = suits_positions ? segment.positions() : nullptr) {
    return positions->find(ids);
  }
  std::vector<Candidate> candidates = lists.empty()
                                          ? every_document(segment.reader())
                                          : candidates_in(std::move(lists), cutoff.least_weight);
  return read_candidates(segment, std::move(ids), std::move(candidates), weigher, cutoff.best);
}

}  // namespace gpuidx
