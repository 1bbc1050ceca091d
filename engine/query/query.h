// The query language:   word   +required   -excluded   "a phrase"   +"and so"   -"on"
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/phrase.h"
#include "engine/text/analyzer.h"

namespace gpuidx {

enum class ClauseRole : std::uint8_t { kRequired, kOptional, kExcluded };

struct Clause {
  ClauseRole role;
  Phrase terms;

  auto operator<=>(const Clause&) const = default;
};

struct Query {
  std::vector<Clause> clauses;
  std::vector<Clause> stop_words;  // left out, since they have no postings

  // For the user, if the query cannot mean what it says; else empty.
  std::string caution() const;
};

// Each word is optional, and no character is an operator.
Query plain_query(std::string_view text, Analyzer& analyzer);

// After an operator, a word of several terms, such as e-mail, is a phrase. Throws UsageError, with
// a message of three lines that points at the place.
Query parse_query(std::string_view text, Analyzer& analyzer);

}  // namespace gpuidx
