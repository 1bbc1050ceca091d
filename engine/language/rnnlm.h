#pragma once

#include <cstdint>
#include <string>

#include "engine/language/network_shape.h"
#include "engine/pass/document_pass.h"
#include "engine/query/ranked_terms.h"
#include "engine/train/training_run.h"
#include "storage/snapshot.h"

namespace gpuidx {

enum class Softmax : std::uint8_t { kAuto, kFull, kSampled };

// 0 asks for a default that depends on the input.
struct RnnlmOptions {
  static constexpr std::uint32_t kUsualHidden = 256;
  static constexpr std::uint32_t kFewestSamples = 4;
  static constexpr std::uint32_t kMostStreams = 4096;
  static constexpr std::uint32_t kMostSteps = 1024;

  RnnlmOptions() {
    filter.min_count = 2;
    filter.max_size = 50'000;
    training.dimension = 0;
    training.epochs = 5;
    training.learning_rate = 0.004F;
  }

  CellKind cell = CellKind::kElman;
  Softmax softmax = Softmax::kAuto;
  std::uint32_t samples = 0;  // the sampled softmax's words
  std::uint32_t streams = 0;
  std::uint32_t steps = 16;  // that gradients flow back through
  float dropout = 0.2F;
  float clip = 1;
  std::string valid;
  ReadOptions valid_read;
  bool fail_on_damage = false;  // in that file
  std::string init;             // word vectors to start from
  TermFilter filter;
  std::string temp_dir;      // see temporary_folder()
  TrainingOptions training;  // its dimension is the number of hidden units
};

struct RnnlmSummary : TrainingSummary {
  std::uint32_t hidden = 0;
  std::uint32_t epochs = 0;  // fewer than were asked for, if the validation text stopped improving
  std::uint32_t best_epoch = 0;
  double perplexity = 0;  // of the validation text, after that epoch
  PassSummary valid_reading;
};

// Trains, or resumes from the checkpoint, and writes the model of the best epoch. Throws UsageError
// for an option out of range, TrainingError if there are no words or training diverges, and
// MemoryLimitError before any work if the model does not fit.
RnnlmSummary train_rnnlm(const Snapshot& index, const RnnlmOptions& options,
                         const TrainingObserver& observer = {});

}  // namespace gpuidx
