#include "engine/query/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/error.h"
#include "engine/text/fold.h"

namespace gpuidx {
namespace {

constexpr UChar32 kEnd = -1;
constexpr std::size_t kShownAround = 36;  // characters on each side of a fault

// Word processors and some keyboards curl the quotes.
bool is_quote(UChar32 c) { return c == '"' || c == U'“' || c == U'”' || c == U'„'; }
bool is_operator(UChar32 c) { return c == '+' || c == '-'; }
bool is_space(UChar32 c) { return u_isUWhiteSpace(c) != 0; }

std::size_t columns_of(UChar32 c) {
  if (u_charType(c) == U_NON_SPACING_MARK) return 0;
  const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

Phrase terms_of(std::string_view text, Analyzer& analyzer) {
  Phrase terms;
  analyzer.analyze(text, [&](auto term) { terms.emplace_back(term.value_or("")); });
  return terms;
}

void add_clause(Query& query, Clause clause, const Analyzer& analyzer) {
  const bool is_stop = clause.terms.size() == 1 && analyzer.is_stop_word(clause.terms[0]);
  (is_stop ? query.stop_words : query.clauses).push_back(std::move(clause));
}

void add_words(Query& query, std::string_view text, Analyzer& analyzer) {
  for (std::string& term : terms_of(text, analyzer)) {
    add_clause(query, {ClauseRole::kOptional, {std::move(term)}}, analyzer);
  }
}

bool scores(const Clause& clause) { return clause.role != ClauseRole::kExcluded; }

class Parser {
 public:
  Parser(std::string_view text, Analyzer& analyzer) : text_(text), analyzer_(analyzer) {
    for (std::size_t at = 0; at < text.size();) {
      offsets_.push_back(at);
      UChar32 c = 0;
      U8_NEXT_OR_FFFD(text, at, text.size(), c);
      characters_.push_back(c);
    }
    offsets_.push_back(text.size());
    characters_.push_back(kEnd);
  }

  Query parse() {
    skip_until([](UChar32 c) { return !is_space(c); });
    const std::size_t first = at_;
    while (here() != kEnd) {
      parse_clause();
      skip_until([](UChar32 c) { return !is_space(c); });
    }
    const bool only_excludes = !query_.clauses.empty() &&
                               std::ranges::none_of(query_.clauses, scores) &&
                               std::ranges::none_of(query_.stop_words, scores);
    if (only_excludes) fail(first, "the query only excludes; add a word to search for");
    return std::move(query_);
  }

 private:
  UChar32 here() const { return characters_[at_]; }

  std::string_view between(std::size_t begin, std::size_t end) const {
    return text_.substr(offsets_[begin], offsets_[end] - offsets_[begin]);
  }

  // Returns what it skipped.
  template <class Stops>
  std::string_view skip_until(Stops stops) {
    const std::size_t begin = at_;
    while (here() != kEnd && !stops(here())) ++at_;
    return between(begin, at_);
  }

  void parse_clause() {
    const std::size_t start = at_;
    ClauseRole role = ClauseRole::kOptional;
    if (is_operator(here())) {
      role = here() == '+' ? ClauseRole::kRequired : ClauseRole::kExcluded;
      ++at_;
      if (is_operator(here())) fail(at_, "a word takes one operator; quote it to keep the second");
    }
    if (is_quote(here())) {
      add_clause(query_, {role, parse_phrase()}, analyzer_);
      return;
    }
    const std::string_view word = skip_until([](UChar32 c) { return is_space(c) || is_quote(c); });
    if (role == ClauseRole::kOptional) {
      add_words(query_, word, analyzer_);
      return;
    }
    Phrase terms = terms_of(word, analyzer_);
    if (terms.empty()) {
      fail(start,
           fmt::format("'{}' needs a word or a phrase right after it", between(start, start + 1)));
    }
    add_clause(query_, {role, std::move(terms)}, analyzer_);
  }

  Phrase parse_phrase() {
    const std::size_t opening = at_++;
    Phrase terms = terms_of(skip_until(is_quote), analyzer_);
    if (here() == kEnd) fail(opening, "this quote is never closed");
    if (terms.empty()) fail(opening, "this phrase has no word in it");
    ++at_;
    return terms;
  }

  [[noreturn]] void fail(std::size_t place, std::string_view cause) const {
    const std::size_t size = characters_.size() - 1;
    const std::size_t begin = place - std::min(place, kShownAround);
    const std::size_t end = std::min(place + kShownAround, size);
    std::string shown = begin > 0 ? "..." : "";
    std::size_t indent = shown.size();
    for (std::size_t i = begin; i < end; ++i) {
      shown += is_space(characters_[i]) ? " " : valid_utf8(between(i, i + 1));
      if (i < place) indent += columns_of(characters_[i]);
    }
    throw UsageError(fmt::format("column {} of the query: {}\n  {}{}\n  {}^", place + 1, cause,
                                 shown, end < size ? "..." : "", std::string(indent, ' ')));
  }

  std::string_view text_;
  Analyzer& analyzer_;
  std::vector<UChar32> characters_;  // then kEnd
  std::vector<std::size_t> offsets_;
  std::size_t at_ = 0;
  Query query_;
};

}  // namespace

std::string Query::caution() const {
  const bool has_nothing = std::ranges::none_of(clauses, scores);
  std::set<std::string_view> ignored;
  for (const Clause& word : stop_words) {
    if (has_nothing || word.role != ClauseRole::kOptional) ignored.insert(word.terms[0]);
  }
  if (ignored.empty()) {
    return has_nothing ? "nothing was found, as the query has no word in it" : "";
  }
  return fmt::format(
      "{} stop words ({}), which the index keeps no postings for; put them in a quoted phrase, "
      "count them with `gpuidx freq`, or build with --stopwords none",
      has_nothing ? "nothing was found, as the query has only" : "ignored the operators on",
      fmt::join(ignored, ", "));
}

Query plain_query(std::string_view text, Analyzer& analyzer) {
  Query query;
  add_words(query, text, analyzer);
  return query;
}

Query parse_query(std::string_view text, Analyzer& analyzer) {
  return Parser(text, analyzer).parse();
}

}  // namespace gpuidx
