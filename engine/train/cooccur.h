// `gpuidx cooccur`: an index's co-occurrence matrix as a file.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "engine/job/resources.h"
#include "engine/train/cell_count.h"
#include "engine/train/cooccurrence_matrix.h"
#include "engine/train/corpus.h"
#include "engine/train/window_weights.h"

namespace gpuidx {

enum class CooccurrenceFormat : std::uint8_t {
  kGlove,  // cooccurrence_record.h
  kTsv,    // word, context, value
  kNpz,    // npz_writer.h
};

struct CooccurOptions {
  std::string output;
  std::string vocabulary_output;  // in GloVe's layout; none if empty
  RecordSink receive;             // if set, it gets the records in order, instead of the output
  CorpusOptions corpus;
  CooccurrenceWindow window;
  CooccurrenceFormat format = CooccurrenceFormat::kGlove;
  bool shuffle = false;
  std::uint64_t seed = 1;
  Resources resources;
};

struct CooccurObserver {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  StageProgress progress = [](std::string_view, std::uint64_t, std::uint64_t) {};
};

struct CooccurSummary {
  std::uint32_t words = 0;
  std::uint64_t cells = 0;
  std::string device;
};

// The bytes are the same on any device, threads, memory and ranks. Throws TrainingError if there
// are no pairs, and MemoryLimitError if the vocabulary does not fit.
CooccurSummary write_cooccurrences(const Snapshot& index, const CooccurOptions& options,
                                   const CooccurObserver& observer = {});

}  // namespace gpuidx
