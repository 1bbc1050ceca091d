#pragma once

#include <span>
#include <string>
#include <vector>

#include "storage/snapshot.h"
#include "storage/term_table.h"

namespace gpuidx {

// How often each query occurs, and in how many documents. A query is analyzed as the text was, and
// several tokens are an exact phrase. Throws FileError for a phrase if the index has counts only.
std::vector<TermCounts> frequencies(const Snapshot& index, std::span<const std::string> queries);

}  // namespace gpuidx
