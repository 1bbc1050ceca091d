// Reading an index's documents in their order, whichever segments hold them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include "storage/segment_reader.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Throws FileError if the index has counts only, and so cannot do `task`.
void require_segments(const Snapshot& index, std::string_view task);

inline auto documents_in(const Run& run) {
  return std::views::iota(run.first, run.first + run.documents);
}

// What to do with the runs of one segment, and the memory that it holds for that.
struct SegmentVisitor {
  std::uint64_t bytes = 0;
  std::function<void(const Run&)> visit;
};

// The reader outlives the visitor.
using OpenVisitor = std::function<SegmentVisitor(SegmentReader&)>;

// Visits the runs in order. Segments that interleave stay open together, as `memory` allows.
class RunWalk {
 public:
  RunWalk(Snapshot index, std::uint64_t memory, OpenVisitor open_visitor);
  ~RunWalk();

  // False after the last run. Its reader and its visitor last until the next call.
  bool visit_next();

 private:
  struct OpenSegment;

  struct Pending {
    std::size_t entry;
    std::size_t next_run = 0;
  };

  void put_aside();

  Snapshot index_;
  std::uint64_t memory_;
  OpenVisitor open_visitor_;
  std::vector<SegmentEntry> entries_;
  // Both are by the start of each segment's next run.
  std::map<DocumentOrder, Pending> pending_;
  std::map<DocumentOrder, std::unique_ptr<OpenSegment>> waiting_;
  std::uint64_t waiting_bytes_ = 0;
  Pending current_{};
  std::unique_ptr<OpenSegment> open_;
};

void for_each_run(const Snapshot& index, std::uint64_t memory, const OpenVisitor& open_visitor);

}  // namespace gpuidx
