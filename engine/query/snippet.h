#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/query/open_index.h"
#include "engine/query/query.h"

namespace gpuidx {

// A stretch of a document's terms, with a space between each two.
struct Snippet {
  struct Range {
    std::size_t begin;
    std::size_t end;

    bool operator==(const Range&) const = default;
  };

  std::string text;
  std::vector<Range> matches;  // in bytes; in order, and apart
};

// For each document, the first stretch that holds the most of the query, rare words counting most.
std::vector<Snippet> make_snippets(OpenIndex& index, const Query& query,
                                   std::span<const DocumentRef> documents);

}  // namespace gpuidx
