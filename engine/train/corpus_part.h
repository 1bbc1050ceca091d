#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "engine/cluster/cluster.h"
#include "storage/segment_header.h"
#include "storage/snapshot.h"

namespace gpuidx {

// The documents that one rank reads. The ranks' parts follow one another in the documents' order,
// and have about equal numbers of tokens.
class CorpusPart {
 public:
  // A run's input and offset, and a document's number within the run.
  using Place = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

  // Collective. Throws FileError if the ranks have opened different commits.
  CorpusPart(const Snapshot& index, Cluster& cluster);

  // Those that may hold any of it.
  const std::vector<SegmentEntry>& segments() const { return segments_; }

  // The run's documents that are in the part, perhaps none.
  Run clip(Run run) const;

 private:
  Place first_;
  Place end_;
  std::vector<SegmentEntry> segments_;
};

}  // namespace gpuidx
