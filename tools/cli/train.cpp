#include "tools/cli/train.h"

#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

constexpr std::uint32_t kMostEpochs = 100'000;

std::string as_rate(double rate) {
  return fmt::format("{:.{}f} M", rate / 1e6, rate < 1e5 ? 4 : 2);
}

}  // namespace

void add_training(Arguments& arguments, TrainingOptions& options) {
  arguments.option("-o,--output", "VECTORS", options.output,
                   "In word2vec's binary format if the name ends in .bin, else as text");
  arguments.required("-o");
  arguments.option("--dim", options.dimension, 1, kMaxDimension, "The size of a vector");
  add_run_options(arguments, options);
}

void add_run_options(Arguments& arguments, TrainingOptions& options) {
  arguments.option("--epochs", options.epochs, 1, kMostEpochs, "Passes over the input");
  arguments.option(
      "--lr", "X", options.learning_rate,
      fmt::format("The learning rate at the start; default: {}", options.learning_rate));
  arguments.option("--seed", options.seed,
                   "One thread and one seed give the same bytes; default: 1");
  arguments.option("--checkpoint", "FILE", options.checkpoint,
                   "Where the same command resumes from; default: OUTPUT.checkpoint");
  arguments.option("--checkpoint-every", "SECONDS", options.checkpoint_seconds,
                   fmt::format("Default: {}", options.checkpoint_seconds));
  add_resources(arguments, options.resources);
}

TrainingObserver show_training(ProgressBar& bar, const TrainingOptions& options,
                               std::string_view examples) {
  TrainingObserver observer;
  observer.note = [&bar](const std::string& note) {
    bar.clear();
    tell(note);
  };
  observer.progress = [&bar, note = observer.note, epochs = options.epochs,
                       examples](const TrainingProgress& now) {
    const std::uint64_t done = now.examples - now.resumed_examples;
    const std::string status =
        fmt::format("epoch {} of {}, loss {:.4f}, {} {}/s", now.epoch, epochs, now.loss,
                    as_rate(done / bar.seconds()), examples);
    const std::uint64_t total = now.total_examples - now.resumed_examples;
    if (now.epoch_ended) {
      note(fmt::format("{}, {} left", status, as_clock(bar.seconds_left(done, total))));
    } else {
      bar.show(done, total, status);
    }
  };
  return observer;
}

ExitStatus run_training(const TrainingOptions& options, std::string_view examples,
                        const std::function<TrainingSummary(const TrainingObserver&)>& train) {
  ProgressBar bar;
  const TrainingObserver observer = show_training(bar, options, examples);
  const TrainingSummary summary = train(observer);
  observer.note(fmt::format("Trained {} of dimension {} in {:.2f} s on the {}",
                            counted(summary.words, "vector"), options.dimension, bar.seconds(),
                            summary.device));
  return kDone;
}

const Command kTrain{"train", "Train word vectors, a language model or a classifier",
                     "gpuidx train skipgram crawl.idx -o vectors.bin", nullptr};

}  // namespace gpuidx::cli
