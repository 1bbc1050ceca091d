// `gpuidx train glove`. Both ways give the same vectors for the same co-occurrences.
#pragma once

#include <cstdint>
#include <string>

#include "engine/train/corpus.h"
#include "engine/train/glove_examples.h"
#include "engine/train/training_run.h"
#include "engine/train/window_weights.h"

namespace gpuidx {

struct GloveOptions {
  GloveOptions() { training.epochs = 15; }

  TrainingOptions training;
  GloveWeighting weighting;
  // For a co-occurrence file, only the filter's max_size and the temporary folder apply.
  CorpusOptions corpus;
  CooccurrenceWindow window;
};

struct GloveObserver {
  TrainingObserver training;
  StageProgress preparing = [](std::string_view, std::uint64_t, std::uint64_t) {};
};

TrainingSummary train_glove(const Snapshot& index, const GloveOptions& options,
                            const GloveObserver& observer = {});

// From files in GloVe's layouts. The records may be in any order.
TrainingSummary train_glove(const std::string& cooccurrences, const std::string& vocabulary,
                            const GloveOptions& options, const GloveObserver& observer = {});

}  // namespace gpuidx
