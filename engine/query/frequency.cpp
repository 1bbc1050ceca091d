#include "engine/query/frequency.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/phrase.h"
#include "engine/query/runs.h"
#include "engine/text/analyzer.h"
#include "storage/merged_terms.h"
#include "storage/segment_reader.h"

namespace gpuidx {

std::vector<TermCounts> frequencies(const Snapshot& index, std::span<const std::string> queries) {
  Analyzer analyzer(index.commit().settings.analyzer);
  MergedTerms totals(index.totals(), Access::kLookUp);
  std::vector<TermCounts> counts(queries.size());
  std::vector<std::pair<std::size_t, Phrase>> phrases;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    Phrase terms;  // a dropped token is an empty term, which no index holds
    analyzer.analyze(queries[i], [&](auto term) { terms.emplace_back(term.value_or("")); });
    if (terms.size() == 1) counts[i] = totals.look_up(terms[0]);
    if (terms.size() <= 1) continue;
    require_segments(index, fmt::format("count the phrase '{}'", queries[i]));
    const auto occurs = [&](const std::string& term) { return totals.look_up(term).count > 0; };
    if (std::ranges::all_of(terms, occurs)) phrases.emplace_back(i, std::move(terms));
  }
  if (phrases.empty()) return counts;
  for (const SegmentEntry& entry : index.segments()) {
    SegmentReader segment(index.segment_table(), entry, Access::kLookUp);
    for (const auto& [query, phrase] : phrases) counts[query] += count_phrase(segment, phrase);
  }
  return counts;
}

}  // namespace gpuidx
