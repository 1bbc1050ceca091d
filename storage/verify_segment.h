#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "storage/commit.h"
#include "storage/table.h"
#include "storage/term_table.h"

namespace gpuidx {

// Stands for a table of counts. Digests add as their tables do, so the totals can be checked
// against all the segments with no merge.
struct TermDigest {
  std::uint64_t sum = 0;

  void add(std::string_view term, const TermCounts& counts);
};

struct SegmentFindings {
  TermDigest terms;
  std::map<std::uint64_t, std::uint64_t> documents_by_input;
};

// Works the segment's dictionary, postings and lengths out again from its token stream, and throws
// IndexError at the first that differs from what is stored. It holds about 40 bytes a term.
SegmentFindings verify_segment(const Table& segments, const SegmentEntry& entry,
                               const std::function<bool(std::string_view)>& is_stop_word);

}  // namespace gpuidx
