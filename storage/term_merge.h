#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "storage/leaders.h"
#include "storage/staging.h"
#include "storage/term_table.h"

namespace gpuidx {

struct MergedFiles {
  std::vector<TableFile> files;  // a range of terms each, in order
  std::uint64_t terms = 0;
  Leaders leaders;
};

// Sums the tables into new files of totals under `prefix`, with the ranges on threads of their
// own. It streams, in a few tens of kilobytes for each table and thread.
MergedFiles merge_terms(std::span<const TermTable> tables, std::string_view prefix,
                        Staging& staging, unsigned threads);

// Sums the tables into one staged file, for a later merge to read in their place, unless they are
// empty.
std::optional<TermTable> sum_terms(std::span<const TermTable> tables, Staging& staging);

}  // namespace gpuidx
