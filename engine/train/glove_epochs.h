#pragma once

#include <cstdint>
#include <vector>

#include "engine/train/glove_device.h"
#include "engine/train/glove_examples.h"
#include "engine/train/glove_model.h"
#include "engine/train/training_run.h"

namespace gpuidx {

// Trains a model a stratum at a step. Ranks, GPUs and the CPU's threads each take some of the
// stratum's tiles, which share no row. They therefore need no locks and never contend, and on the
// CPU the result is the same for any number of them.
struct GloveEpochs {
  static constexpr std::size_t kCpuBlock = std::size_t{1} << 13;
  static constexpr std::size_t kGpuBlock = std::size_t{1} << 22;

  const GloveExamples& examples;
  const GloveRows& rows;
  const GloveModel& model;
  const TrainingOptions& options;
  std::vector<MakeGloveTrainer> gpus;  // none for the CPU
  unsigned threads;

  // Collective. Goes on from the run's position, and leaves the result in the first rank's model.
  // Throws TrainingError if training diverges.
  void train(TrainingRun& run) const;
};

}  // namespace gpuidx
