#include "engine/query/phrase_look_up.h"

#include <algorithm>
#include <mutex>

#include "engine/query/runs.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// A stop word has no postings, but is soon found in the stream.
Examples first_holding(CachedSegment& segment, TermId id) {
  Examples examples;
  for (const Run& run : segment.runs()) {
    std::size_t found = 0;
    for (const DocId document : documents_in(run)) {
      if (found == Examples::kMost || !examples.is_open_to(run.start)) break;
      if (std::ranges::count(segment.reader().entries(document), id) == 0) continue;
      examples.offer(segment.ref(document));
      ++found;
    }
  }
  return examples;
}

Examples first_listed(const CachedSegment& segment, WeightedList& list) {
  Examples examples;
  for (std::size_t block = 0; block < list.blocks().size(); ++block) {
    const WeightedList::Postings postings = list.postings(block);
    for (const DocId document : std::span(postings.documents, postings.size)) {
      examples.offer(segment.ref(document));
    }
  }
  return examples;
}

Frequency look_up(CachedSegment& segment, const Phrase& phrase, const Weigher& weigher,
                  bool with_examples) {
  Frequency found;
  if (phrase.size() == 1) {
    SegmentTerm& term = segment.term(phrase[0], weigher);
    if (term.counts.count == 0) return found;
    found.examples =
        term.postings ? first_listed(segment, *term.postings) : first_holding(segment, term.id);
    return found;
  }
  for (const Posting& posting : find_phrase(segment, phrase, weigher)) {
    found.counts += {posting.frequency, 1};
    if (with_examples) found.examples.offer(segment.ref(posting.document));
  }
  return found;
}

}  // namespace

std::vector<Frequency> look_up_phrases(OpenIndex& index, const PhraseSet& set, bool with_examples,
                                       unsigned threads) {
  const Weigher weigher(Bm25(), index.size());  // any would do, but this suits a later search
  const std::span<const SegmentEntry> segments = index.segments();
  std::vector<Frequency> totals(set.phrases.size());
  std::mutex mutex;
  run_in_parallel(segments.size(), threads, [&](std::size_t number) {
    std::vector<std::uint32_t> unsettled;
    {
      const std::lock_guard lock(mutex);
      for (std::uint32_t i = 0; i < totals.size(); ++i) {
        if (set.phrases[i].size() > 1 || totals[i].examples.is_open_to(segments[number].first)) {
          unsettled.push_back(i);
        }
      }
    }
    if (unsettled.empty()) return;
    index.visit(number, [&](CachedSegment& segment) {
      for (const std::uint32_t i : unsettled) {
        const Frequency found = look_up(segment, set.spell(i), weigher, with_examples);
        segment.trim();
        const std::lock_guard lock(mutex);
        totals[i].counts += found.counts;
        for (const DocumentRef& example : found.examples.documents()) {
          totals[i].examples.offer(example);
        }
      }
    });
  });
  return totals;
}

}  // namespace gpuidx
