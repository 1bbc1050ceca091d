// Segments that were built side by side interleave, so their dictionaries are needed together. One
// that is too large for its share of the memory gives only the terms of its next runs at a time.
#include "engine/query/token_export.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/query/runs.h"
#include "engine/query/speller.h"

namespace gpuidx {
namespace {

// For each segment that is partly written, by its first run's start, how many of its runs are.
using RunsWritten = std::map<DocumentOrder, std::size_t>;

class SegmentExport {
 public:
  SegmentExport(SegmentReader& segment, RunsWritten& written, std::uint64_t memory, Output& out)
      : segment_(segment), runs_(segment.runs()), written_(written), memory_(memory), out_(out) {
    learn_terms(written_[runs_.at(0).start]);
  }

  std::uint64_t bytes() const { return speller_->bytes() + runs_.size() * sizeof(Run); }

  void operator()(const Run& run) {
    std::size_t& written = written_[runs_[0].start];
    if (written == spellable_runs_) learn_terms(written);
    for (const DocId document : documents_in(run))
      speller_->write(segment_.entries(document), out_);
    if (++written == runs_.size()) written_.erase(runs_[0].start);
  }

 private:
  void learn_terms(std::size_t next_run) {
    speller_.reset();
    const std::uint64_t most_terms = memory_ / written_.size() / Speller::kUsualBytesPerTerm;
    if (segment_.header().terms <= most_terms) {
      speller_.emplace(segment_.terms());
      spellable_runs_ = runs_.size();
      return;
    }
    IdSet ids(segment_.header().terms);
    spellable_runs_ = next_run;
    do {
      for (const DocId document : documents_in(runs_[spellable_runs_++])) {
        ids.add(segment_.entries(document));
      }
    } while (spellable_runs_ < runs_.size() && ids.size() < most_terms);
    speller_.emplace(segment_.terms(), std::move(ids));
  }

  SegmentReader& segment_;
  std::vector<Run> runs_;
  RunsWritten& written_;
  std::uint64_t memory_;  // for all the spellers
  Output& out_;
  std::optional<Speller> speller_;
  std::size_t spellable_runs_ = 0;
};

}  // namespace

void write_tokens(const Snapshot& index, std::uint64_t memory, Output& out) {
  require_segments(index, "export its tokens");
  RunsWritten written;
  for_each_run(index, memory, [&](SegmentReader& segment) -> SegmentVisitor {
    // The walk keeps half of the memory open, and the readers need some of that.
    SegmentExport exporter(segment, written, memory / 3, out);
    const std::uint64_t bytes = exporter.bytes();
    return {bytes, std::move(exporter)};
  });
}

}  // namespace gpuidx
