#pragma once

#include "engine/train/row_joiner.h"
#include "engine/train/training_run.h"
#include "engine/train/word2vec_schedule.h"

namespace gpuidx {

// Collective. Trains from the run's position to the end, and leaves the result in the model's rows.
// The only trainer of all the ranks works on those; any other has a copy. Each trainer has work for
// its `threads` if it is given as many blocks. Throws TrainingError if training diverges.
void train_word2vec_steps(const Schedule& schedule, const Word2vecJob& model,
                          const Word2vecTrainers& trainers, unsigned threads, TrainingRun& run);

}  // namespace gpuidx
