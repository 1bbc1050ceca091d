#include "engine/query/phrase.h"

#include <numeric>
#include <span>

namespace gpuidx {
namespace {

// Knuth, Morris and Pratt's matcher, so that repetitive text takes no longer than any other.
class Matcher {
 public:
  explicit Matcher(std::vector<TermId> ids) : ids_(std::move(ids)), fallback_(ids_.size() + 1) {
    for (std::size_t i = 1; i < ids_.size(); ++i) fallback_[i + 1] = step(fallback_[i], ids_[i]);
  }

  std::uint64_t count(std::span<const TermId> entries) const {
    std::uint64_t matches = 0;
    std::size_t matched = 0;
    for (const TermId id : entries) {
      if (id == kLineEnd) continue;
      matched = step(matched, id);
      if (matched < ids_.size()) continue;
      ++matches;
      matched = fallback_[matched];
    }
    return matches;
  }

 private:
  std::size_t step(std::size_t matched, TermId id) const {
    while (matched > 0 && ids_[matched] != id) matched = fallback_[matched];
    return ids_[matched] == id ? matched + 1 : 0;
  }

  std::vector<TermId> ids_;
  std::vector<std::size_t> fallback_;  // for each length matched, that of its longest border
};

void keep_those_listed(std::vector<DocId>& documents, PostingReader postings) {
  auto kept = documents.begin();
  auto next = documents.begin();
  while (next != documents.end() && postings.next_block()) {
    if (postings.bounds().last_document < *next) continue;
    for (const Posting& posting : postings.unpack()) {
      while (next != documents.end() && *next < posting.document) ++next;
      if (next != documents.end() && *next == posting.document) *kept++ = *next++;
    }
  }
  documents.erase(kept, documents.end());
}

}  // namespace

TermCounts count_phrase(SegmentReader& segment, const Phrase& phrase) {
  std::vector<DocId> candidates(segment.documents().size());
  std::iota(candidates.begin(), candidates.end(), 0);
  std::vector<TermId> ids;
  TermCursor term(segment.terms(), Access::kLookUp);
  for (const std::string& word : phrase) {
    if (!term.find(word)) return {};
    ids.push_back(term.place().id);
    if (term.place().posting_bytes != 0) keep_those_listed(candidates, segment.postings(term));
  }

  const Matcher matcher(std::move(ids));
  TermCounts counts;
  for (const DocId document : candidates) {
    const std::uint64_t matches = matcher.count(segment.entries(document));
    counts += {matches, matches > 0 ? 1U : 0U};
  }
  return counts;
}

}  // namespace gpuidx
