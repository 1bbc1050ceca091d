// Files of queries. Both kinds pass over blank lines and the space around a line, and throw
// FileError, naming the line, for one that they cannot read.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/query.h"

namespace gpuidx {

// A query a line. If `with_blanks`, a blank line is an empty query.
void for_each_query(const std::string& path, const std::function<void(std::string_view)>& visit,
                    bool with_blanks = false);

struct Topic {
  std::string id;
  Query query;
};

// Lines of id<TAB>query. An id is one word, and is used once.
void for_each_topic(const std::string& path, bool with_operators, Analyzer& analyzer,
                    const std::function<void(Topic)>& visit);

}  // namespace gpuidx
