// What the commands under `gpuidx train` share.
#pragma once

#include <functional>
#include <string_view>

#include "engine/train/training_run.h"
#include "tools/cli/arguments.h"
#include "tools/cli/progress_bar.h"

namespace gpuidx::cli {

// --epochs, --lr, --seed, the checkpoint's options and the resources. The help shows the present
// values as the defaults.
void add_run_options(Arguments& arguments, TrainingOptions& options);

// Those, after -o and --dim for word vectors.
void add_training(Arguments& arguments, TrainingOptions& options);

// Shows notes and progress on the bar. `examples` is a plural such as "words". Both must last.
TrainingObserver show_training(ProgressBar& bar, const TrainingOptions& options,
                               std::string_view examples);

// Calls `train` for word vectors, showing its progress and then its summary.
ExitStatus run_training(const TrainingOptions& options, std::string_view examples,
                        const std::function<TrainingSummary(const TrainingObserver&)>& train);

}  // namespace gpuidx::cli
