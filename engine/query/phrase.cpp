#include "engine/query/phrase.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gpuidx {
namespace {

// Positions take a step for each of the phrase's terms at each occurrence of its rarest. Past this
// many steps a token, as for a long phrase in repetitive text, reading the stream is quicker.
constexpr std::uint64_t kMostStepsPerToken = 4;

// A phrase is never more frequent than one of its terms, and so never weighs more.
std::vector<DocId> candidates_in(std::vector<WeightedList*> lists, float least_weight) {
  std::ranges::sort(lists, {}, [](WeightedList* list) { return std::pair(list->size(), list); });
  lists.erase(std::unique(lists.begin(), lists.end()), lists.end());
  std::vector<DocId> candidates;
  WeightedList& rarest = *lists.front();
  for (std::size_t block = 0; block < rarest.blocks().size(); ++block) {
    if (rarest.blocks()[block].bound < least_weight) continue;
    const WeightedList::Postings postings = rarest.postings(block);
    for (std::uint32_t i = 0; i < postings.size; ++i) {
      if (postings.weights[i] >= least_weight) candidates.push_back(postings.documents[i]);
    }
  }
  for (WeightedList* list : std::span(lists).subspan(1)) {
    std::size_t kept = 0;
    std::size_t block = 0;
    for (const DocId document : candidates) {
      block = list->block_of(document, block);
      if (block == list->blocks().size()) break;
      const float weight = list->weight_of(document, block);
      if (weight > 0 && weight >= least_weight) candidates[kept++] = document;
    }
    candidates.resize(kept);
  }
  return candidates;
}

std::vector<DocId> every_document(const SegmentReader& segment) {
  std::vector<DocId> documents(segment.documents().size());
  std::iota(documents.begin(), documents.end(), 0);
  return documents;
}

}  // namespace

PhraseMatcher::PhraseMatcher(std::vector<TermId> ids)
    : ids_(std::move(ids)), fallback_(ids_.size() + 1) {
  for (std::size_t i = 1; i < ids_.size(); ++i) fallback_[i + 1] = step(fallback_[i], ids_[i]);
}

std::vector<Posting> find_phrase(CachedSegment& segment, const Phrase& phrase,
                                 const Weigher& weigher, float least_weight) {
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

  std::vector<Posting> postings;
  if (segment.positions() != nullptr && rarest_count * ids.size() <= kMostStepsPerToken * tokens) {
    segment.positions()->find(ids, postings);
    return postings;
  }
  const std::vector<DocId> candidates = lists.empty()
                                            ? every_document(segment.reader())
                                            : candidates_in(std::move(lists), least_weight);
  const PhraseMatcher matcher(std::move(ids));
  for (const DocId document : candidates) {
    std::uint32_t matches = 0;
    matcher.for_each_match(segment.reader().entries(document), [&](std::size_t) { ++matches; });
    if (matches > 0) postings.push_back({document, matches});
  }
  segment.count_reads(candidates.size());
  return postings;
}

}  // namespace gpuidx
