#pragma once

#include <cstdint>

#include "engine/train/corpus.h"
#include "engine/train/training_run.h"
#include "kernels/word2vec_trainer.h"
#include "storage/snapshot.h"

namespace gpuidx {

struct Word2vecOptions {
  static constexpr std::uint32_t kMostWindow = 1000;
  static constexpr std::uint32_t kMostNegatives = 100;

  // With the original word2vec's learning rate for it.
  explicit Word2vecOptions(Architecture chosen) : architecture(chosen) {
    training.learning_rate = chosen == Architecture::kSkipGram ? 0.025F : 0.05F;
  }

  Architecture architecture;
  std::uint32_t window = 5;
  std::uint32_t negatives = 5;
  double sample = 1e-4;  // words with a larger share of the text are thinned out; 0 for none
  CorpusOptions corpus;
  TrainingOptions training;
};

// Trains, or resumes from the checkpoint, and writes the vectors. Throws TrainingError if there are
// no pairs or training diverges, and MemoryLimitError before any work if the model does not fit.
TrainingSummary train_word2vec(const Snapshot& index, const Word2vecOptions& options,
                               const TrainingObserver& observer = {});

}  // namespace gpuidx
