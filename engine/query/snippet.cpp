#include "engine/query/snippet.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::size_t kSnippetTerms = 30;
constexpr std::string_view kEllipsis = "…";

struct Sought {
  Phrase terms;
  std::int64_t worth;  // a whole number, so that sums over a sliding window stay exact
};

struct Match {
  std::size_t begin;  // in the document's terms
  std::size_t end;
  std::size_t sought;

  auto operator<=>(const Match&) const = default;
};

std::vector<Sought> sought_by(OpenIndex& index, const Query& query) {
  std::set<Phrase> phrases;
  for (const Clause& clause : query.clauses) {
    if (clause.role != ClauseRole::kExcluded) phrases.insert(clause.terms);
  }
  std::vector<Sought> sought;
  for (const Phrase& phrase : phrases) {
    double boost = 0;
    for (const auto& term : phrase) {
      boost += Bm25().boost(index.size(), index.counts(term).documents);
    }
    sought.push_back({phrase, 1 + std::llround(1000 * boost)});
  }
  return sought;
}

std::vector<Match> find_matches(CachedSegment& segment, std::span<const TermId> terms,
                                std::span<const Sought> sought) {
  std::vector<Match> matches;
  for (std::size_t i = 0; i < sought.size(); ++i) {
    std::vector<TermId> ids;
    for (const std::string& spelling : sought[i].terms) ids.push_back(segment.id_of(spelling));
    if (std::ranges::min(ids) < kFirstTerm) continue;
    const std::size_t size = ids.size();
    PhraseMatcher(std::move(ids)).for_each_match(terms, [&](std::size_t last) {
      matches.push_back({last + 1 - size, last + 1, i});
    });
  }
  std::ranges::sort(matches);
  return matches;
}

// The matches that fit in one snippet and are worth the most, each phrase counting once.
std::span<const Match> best_window(std::span<const Match> matches, std::span<const Sought> sought) {
  std::vector<std::size_t> times(sought.size());
  std::int64_t worth = 0;
  std::int64_t best_worth = 0;
  std::span<const Match> best;
  for (std::size_t first = 0, end = 0; first < matches.size(); ++first) {
    const std::size_t limit = matches[first].begin + kSnippetTerms;
    for (; end < matches.size() && (end == first || matches[end].end <= limit); ++end) {
      if (times[matches[end].sought]++ == 0) worth += sought[matches[end].sought].worth;
    }
    if (worth > best_worth) {
      best_worth = worth;
      best = matches.subspan(first, end - first);
    }
    if (--times[matches[first].sought] == 0) worth -= sought[matches[first].sought].worth;
  }
  return best;
}

// Where a snippet begins that has the matches in its middle, without their mere repeats.
std::size_t first_term(std::span<const Match> window, std::size_t terms) {
  if (window.empty()) return 0;
  std::set<std::size_t> seen;
  std::size_t end = 0;
  for (const Match& match : window) {
    if (seen.insert(match.sought).second) end = std::max(end, match.end);
  }
  const std::size_t begin = window.front().begin;
  const std::size_t margin = (kSnippetTerms - std::min(kSnippetTerms, end - begin)) / 2;
  return std::min(begin - std::min(begin, margin), terms - std::min(terms, kSnippetTerms));
}

Snippet make_snippet(CachedSegment& segment, DocId document, std::span<const Sought> sought) {
  std::vector<TermId> terms(std::from_range, segment.reader().entries(document));
  std::erase(terms, kLineEnd);
  const std::vector<Match> matches = find_matches(segment, terms, sought);
  const std::size_t first = first_term(best_window(matches, sought), terms.size());
  const std::size_t end = std::min(first + kSnippetTerms, terms.size());

  Snippet snippet;
  std::string& text = snippet.text;
  if (first > 0) text = kEllipsis;
  auto next = matches.begin();
  std::size_t marked_until = 0;
  for (std::size_t i = first; i < end; ++i) {
    const bool continues_match = i > first && i < marked_until;
    for (; next != matches.end() && next->begin <= i; ++next) {
      marked_until = std::max(marked_until, next->end);
    }
    if (!text.empty()) text += ' ';
    if (i < marked_until && !continues_match) snippet.matches.push_back({text.size(), 0});
    text += terms[i] == kGap ? kEllipsis : segment.spellings()[terms[i]];
    if (i < marked_until) snippet.matches.back().end = text.size();
  }
  if (end < terms.size()) text.append(" ").append(kEllipsis);
  return snippet;
}

}  // namespace

std::vector<Snippet> make_snippets(OpenIndex& index, const Query& query,
                                   std::span<const DocumentRef> documents) {
  const std::vector<Sought> sought = sought_by(index, query);
  std::vector<Snippet> snippets(documents.size());
  index.visit_each(documents, [&](std::size_t i, CachedSegment& segment) {
    snippets[i] = make_snippet(segment, documents[i].document, sought);
  });
  return snippets;
}

}  // namespace gpuidx
