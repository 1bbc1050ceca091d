#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "engine/train/cell_count.h"
#include "engine/train/cooccurrence_record.h"
#include "engine/train/window_weights.h"

namespace gpuidx {

// What a count of co-occurrences may use.
struct CountResources {
  PairDevice device;
  unsigned threads;
  std::uint64_t memory;
  std::filesystem::path folder;  // for temporary files
  StageProgress progress;
  Cluster& cluster;
};

// The co-occurrences of an index's words. They are counted as they are written, by word and then by
// context, and are the same whatever the resources. In a cluster all of this is collective, and
// each rank writes a stretch of the rows, after the last rank's.
class CooccurrenceMatrix {
 public:
  // Reads the index. Throws TrainingError if no two of the words occur near each other.
  CooccurrenceMatrix(const Snapshot& index, const Vocabulary& vocabulary, Boundary boundary,
                     CooccurrenceWindow window, const CountResources& resources);

  // Each returns the number of cells that it wrote.
  std::uint64_t write_records(const RecordSink& out) const;
  std::uint64_t write_tsv(const std::function<void(std::string_view)>& out) const;

 private:
  Corpus corpus_;
  FixedWeights weights_;
  CellCount count_;
};

}  // namespace gpuidx
