// What the commands under `gpuidx train` that make word vectors share.
#pragma once

#include <functional>
#include <string_view>

#include "engine/train/training_run.h"
#include "tools/cli/arguments.h"

namespace gpuidx::cli {

// -o, --dim, --epochs, --lr, --seed, the checkpoint's options and the resources. The help shows the
// present values as the defaults.
void add_training(Arguments& arguments, TrainingOptions& options);

// Calls `train`, showing its progress and then its summary. `examples` is a plural such as "words".
ExitStatus run_training(const TrainingOptions& options, std::string_view examples,
                        const std::function<TrainingSummary(const TrainingObserver&)>& train);

}  // namespace gpuidx::cli
