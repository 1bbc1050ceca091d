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

using RunVisitor = std::function<void(SegmentReader&, const TermsById&, const Run&)>;

// Visits every run in order. Segments that interleave stay open together, as `memory` allows.
void for_each_run(const Snapshot& index, std::uint64_t memory, const RunVisitor& visit);

}  // namespace gpuidx
