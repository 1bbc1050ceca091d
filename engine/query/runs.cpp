#include "engine/query/runs.h"

#include <fmt/format.h>

#include <iterator>
#include <utility>

#include "engine/error.h"

namespace gpuidx {
namespace {

constexpr std::size_t kMostOpenSegments = 256;

}  // namespace

struct RunWalk::OpenSegment {
  OpenSegment(const Snapshot& index, const SegmentEntry& entry, const OpenVisitor& open_visitor)
      : reader(index.segment_table(), entry, Access::kScan),
        visitor(open_visitor(reader)),
        runs(reader.runs()) {}

  std::uint64_t bytes() const { return reader.bytes() + visitor.bytes + runs.size() * sizeof(Run); }

  SegmentReader reader;
  SegmentVisitor visitor;
  std::vector<Run> runs;
};

void require_segments(const Snapshot& index, std::string_view task) {
  if (!index.commit().settings.counts_only) return;
  throw FileError(
      fmt::format("{}: cannot {}, as the index was built with --counts-only and has no "
                  "postings or token stream",
                  index.folder().string(), task));
}

RunWalk::RunWalk(Snapshot index, std::uint64_t memory, OpenVisitor open_visitor)
    : index_(std::move(index)),
      memory_(memory),
      open_visitor_(std::move(open_visitor)),
      entries_(index_.segments()) {
  for (std::size_t i = 0; i < entries_.size(); ++i) pending_.emplace(entries_[i].first, Pending{i});
}

RunWalk::~RunWalk() = default;

bool RunWalk::visit_next() {
  if (open_ != nullptr && ++current_.next_run < open_->runs.size()) put_aside();
  open_.reset();
  if (pending_.empty()) return false;
  const auto next = pending_.extract(pending_.begin());
  current_ = next.mapped();
  if (auto node = waiting_.extract(next.key())) {
    open_ = std::move(node.mapped());
    waiting_bytes_ -= open_->bytes();
  } else {
    open_ = std::make_unique<OpenSegment>(index_, entries_[current_.entry], open_visitor_);
  }
  open_->visitor.visit(open_->runs.at(current_.next_run));
  return true;
}

void RunWalk::put_aside() {
  const DocumentOrder next = open_->runs[current_.next_run].start;
  pending_.emplace(next, current_);
  waiting_bytes_ += open_->bytes();
  waiting_.emplace(next, std::move(open_));
  // Half the memory is kept for the next segment to be opened. The last to be needed goes first.
  while (waiting_.size() > 1 &&
         (waiting_bytes_ > memory_ / 2 || waiting_.size() > kMostOpenSegments)) {
    waiting_bytes_ -= waiting_.extract(std::prev(waiting_.end())).mapped()->bytes();
  }
}

void for_each_run(const Snapshot& index, std::uint64_t memory, const OpenVisitor& open_visitor) {
  RunWalk walk(index, memory, open_visitor);
  while (walk.visit_next()) {
  }
}

}  // namespace gpuidx
