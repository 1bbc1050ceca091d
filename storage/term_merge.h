#pragma once

#include <cstdint>
#include <span>
#include <string>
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

  // Takes in later ranges.
  void append(const MergedFiles& later);
};

struct KeyRange {
  std::string_view first;
  std::string_view end;  // empty for no end
};

// The sum of the tables' sizes.
std::uint64_t size_of(std::span<const TermTable> tables);

// The bounds of ranges that hold about as many terms each, enough for `threads` if the terms repay
// that. The first and the last bound are empty.
std::vector<std::string> split_terms(std::span<const TermTable> tables, unsigned threads);

// Sums a range of the tables into a file of totals under `prefix`; no file for no terms. It
// streams, in a few tens of kilobytes for each table.
MergedFiles merge_terms(std::span<const TermTable> tables, KeyRange range, std::string_view prefix,
                        Staging& staging);

// Sums the tables into one staged file, for a later merge to read in their place. They must hold a
// term.
TermFile sum_terms(std::span<const TermTable> tables, Staging& staging);

}  // namespace gpuidx
