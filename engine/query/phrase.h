// Looking one phrase up in one segment. A match may overlap another and cross a line end, but not a
// gap or a document's end.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/query/cached_segment.h"

namespace gpuidx {

// A dropped token is an empty term, which no index holds.
using Phrase = std::vector<std::string>;

// Knuth, Morris and Pratt's matcher, so that repetitive text takes no longer than any other.
class PhraseMatcher {
 public:
  explicit PhraseMatcher(std::vector<TermId> ids);

  // Calls visit(i) for each match, whose last term is entries[i].
  template <class Visit>
  void for_each_match(std::span<const TermId> entries, Visit visit) const {
    std::size_t matched = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (matched == 0 ? entries[i] != ids_[0] : entries[i] == kLineEnd) continue;
      matched = step(matched, entries[i]);
      if (matched < ids_.size()) continue;
      visit(i);
      matched = fallback_[matched];
    }
  }

 private:
  std::size_t step(std::size_t matched, TermId id) const {
    while (matched > 0 && ids_[matched] != id) matched = fallback_[matched];
    return ids_[matched] == id ? matched + 1 : 0;
  }

  std::vector<TermId> ids_;
  std::vector<std::size_t> fallback_;  // for each length matched, that of its longest border
};

// Which documents a ranking can do without.
struct PhraseCutoff {
  float least_weight = 0;  // those in which the phrase weighs less
  std::size_t best = 0;    // unless this is 0, those that this many others outweigh
};

// The documents that hold a phrase of two or more terms, each with how often. It may leave out
// those that are cut off.
std::vector<Posting> find_phrase(CachedSegment& segment, const Phrase& phrase,
                                 const Weigher& weigher, const PhraseCutoff& cutoff = {});

}  // namespace gpuidx
