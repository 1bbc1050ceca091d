#include "engine/query/runs.h"

#include <fmt/format.h>

#include <iterator>
#include <map>
#include <memory>
#include <vector>

#include "engine/error.h"

namespace gpuidx {
namespace {

constexpr std::size_t kMostOpenSegments = 256;

struct OpenSegment {
  OpenSegment(const Snapshot& index, const SegmentEntry& entry, const OpenVisitor& open_visitor)
      : reader(index.segment_table(), entry, Access::kScan),
        visitor(open_visitor(reader)),
        runs(reader.runs()) {}

  std::uint64_t bytes() const { return reader.bytes() + visitor.bytes + runs.size() * sizeof(Run); }

  SegmentReader reader;
  SegmentVisitor visitor;
  std::vector<Run> runs;
};

struct Pending {
  const SegmentEntry* entry;
  std::size_t next_run = 0;
};

}  // namespace

void require_segments(const Snapshot& index, std::string_view task) {
  if (!index.commit().settings.counts_only) return;
  throw FileError(
      fmt::format("{}: cannot {}, as the index was built with --counts-only and has no "
                  "postings or token stream",
                  index.folder().string(), task));
}

void for_each_run(const Snapshot& index, std::uint64_t memory, const OpenVisitor& open_visitor) {
  const std::vector<SegmentEntry> entries = index.segments();
  // Both are by the start of each segment's next run.
  std::map<DocumentOrder, Pending> pending;
  std::map<DocumentOrder, std::unique_ptr<OpenSegment>> waiting;
  std::uint64_t waiting_bytes = 0;
  for (const SegmentEntry& entry : entries) pending.emplace(entry.first, Pending{&entry});

  while (!pending.empty()) {
    auto [start, segment] = *pending.begin();
    pending.erase(start);
    std::unique_ptr<OpenSegment> open;
    if (auto node = waiting.extract(start)) {
      open = std::move(node.mapped());
      waiting_bytes -= open->bytes();
    } else {
      open = std::make_unique<OpenSegment>(index, *segment.entry, open_visitor);
    }
    open->visitor.visit(open->runs.at(segment.next_run));
    if (++segment.next_run == open->runs.size()) continue;

    const DocumentOrder next = open->runs[segment.next_run].start;
    pending.emplace(next, segment);
    waiting_bytes += open->bytes();
    waiting.emplace(next, std::move(open));
    // Half the memory is kept for the next segment to be opened. The last to be needed goes first.
    while (waiting.size() > 1 &&
           (waiting_bytes > memory / 2 || waiting.size() > kMostOpenSegments)) {
      waiting_bytes -= waiting.extract(std::prev(waiting.end())).mapped()->bytes();
    }
  }
}

}  // namespace gpuidx
