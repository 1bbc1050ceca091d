// Reading an index's documents in their order, whichever segments hold them.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "storage/segment_reader.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Throws FileError if the index has counts only, and so cannot do `task`.
void require_segments(const Snapshot& index, std::string_view task);

// What to do with the runs of one segment, and the memory that it holds for that.
struct SegmentVisitor {
  std::uint64_t bytes = 0;
  std::function<void(const Run&)> visit;
};

// The reader outlives the visitor.
using OpenVisitor = std::function<SegmentVisitor(SegmentReader&)>;

// Visits every run in order. Segments that interleave stay open together, as `memory` allows.
void for_each_run(const Snapshot& index, std::uint64_t memory, const OpenVisitor& open_visitor);

}  // namespace gpuidx
