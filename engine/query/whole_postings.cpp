#include "engine/query/whole_postings.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/text/analyzer.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kMostTermBytes = std::uint64_t{1} << 31;

// A range may have many times a segment's terms, so it is searched in doubling steps.
std::uint32_t first_not_before(const StringList& terms, std::uint32_t from, std::string_view term) {
  std::uint32_t step = 1;
  while (from + step <= terms.size() && terms[from + step - 1] < term) {
    from += step;
    step *= 2;
  }
  for (step /= 2; step > 0; step /= 2) {
    if (from + step <= terms.size() && terms[from + step - 1] < term) from += step;
  }
  return from;
}

}  // namespace

void for_each_term_range(const Snapshot& index, std::uint64_t memory,
                         const std::function<std::uint64_t(const TermCounts&)>& bytes_for,
                         const std::function<void(const TermRange&)>& visit) {
  const Analyzer analyzer(index.commit().settings.analyzer);
  TermRange range;
  std::uint64_t used = 0;
  MergedTerms terms(index.totals(), Access::kScan);
  for (bool more = terms.seek(""); more; more = terms.next()) {
    if (analyzer.is_stop_word(terms.term())) continue;
    const std::uint64_t own = terms.term().size() + sizeof(TermCounts) + sizeof(std::uint32_t);
    const std::uint64_t bytes = 2 * own + bytes_for(terms.counts());
    if (used > 0 && (used + bytes > memory || range.terms.bytes.size() > kMostTermBytes)) {
      visit(std::exchange(range, {}));
      used = 0;
    }
    range.terms.push_back(terms.term());
    range.counts.push_back(terms.counts());
    used += bytes;
  }
  if (used > 0) visit(range);
}

WholePostings::WholePostings(const Snapshot& index)
    : index_(index), segments_(index.segments()), runs_(segments_.size()) {
  std::vector<NumberedRun*> in_order;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const SegmentReader segment(index.segment_table(), segments_[i], Access::kScan);
    for (const Run& run : segment.runs()) runs_[i].push_back({run, 0});
    for (NumberedRun& run : runs_[i]) in_order.push_back(&run);
  }
  std::ranges::sort(in_order, {}, [](const NumberedRun* numbered) { return numbered->run.start; });
  std::uint64_t next = 0;
  for (NumberedRun* numbered : in_order) {
    numbered->number = next;
    next += numbered->run.documents;
  }
}

void WholePostings::for_each_segment(const SegmentVisitor& visit) const {
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    SegmentReader segment(index_.segment_table(), segments_[i], Access::kScan);
    std::vector<std::uint64_t> numbers(segment.documents().size());
    for (const auto& [run, number] : runs_[i]) {
      std::ranges::iota(std::span(numbers).subspan(run.first, run.documents), number);
    }
    visit(segment, numbers);
  }
}

void WholePostings::for_each_list(SegmentReader& segment, const TermRange& range,
                                  const std::function<void(std::uint32_t, PostingReader&)>& visit) {
  TermCursor term(segment.terms(), Access::kScan);
  std::uint32_t place = 0;
  for (bool more = term.seek(range.terms[0]); more; more = term.next()) {
    place = first_not_before(range.terms, place, term.term());
    if (place == range.terms.size()) return;
    if (range.terms[place] != term.term()) continue;
    PostingReader list = segment.postings(term);
    visit(place, list);
  }
}

}  // namespace gpuidx
