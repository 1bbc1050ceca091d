#include "engine/language/rnnlm.h"

#include <fmt/core.h>

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/reading.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/train.h"

namespace gpuidx::cli {
namespace {

struct RnnlmRequest {
  std::string index;
  RnnlmOptions options;
};

ExitStatus run_rnnlm(const RnnlmRequest& request) {
  const RnnlmOptions& options = request.options;
  ProgressBar bar;
  const TrainingObserver observer = show_training(bar, options.training, "words");
  const RnnlmSummary summary = train_rnnlm(open_index(request.index), options, observer);
  observer.note(
      fmt::format("Trained {} of {} on {} in {:.2f} s on the {}; kept epoch {}, at validation "
                  "perplexity {:.2f}",
                  options.cell == CellKind::kLstm ? "an LSTM" : "an Elman network",
                  counted(summary.hidden, "unit"), counted(summary.words, "term"), bar.seconds(),
                  summary.device, summary.best_epoch, summary.perplexity));
  tell_account(summary.valid_reading.account);
  return tell_damage(summary.valid_reading.damaged);
}

// For a count whose default depends on the input.
void add_count(Arguments& arguments, const std::string& name, std::uint32_t& count,
               const std::string& help) {
  const auto set = [&count](const std::string& text) {
    const std::uint64_t given = parse_count(text);
    if (given == 0) throw UsageError("it must be 1 or more");
    count = std::min<std::uint64_t>(given, ~0U);
  };
  arguments.option(name, "N", set, help);
}

void add_real(Arguments& arguments, const std::string& name, float& value, std::string_view help) {
  arguments.option(name, "X", value, fmt::format("{}; default: {}", help, value));
}

Command::Run define_rnnlm(Arguments& arguments) {
  const auto request = std::make_shared<RnnlmRequest>();
  RnnlmOptions& options = request->options;
  add_index(arguments, request->index);
  arguments.option("--valid", "FILE", options.valid,
                   "Held-out text, which steers the learning rate and picks the best epoch");
  arguments.required("--valid");
  arguments.option("-o,--output", "MODEL", options.training.output, "The model's file");
  arguments.required("-o");
  arguments.choice("--cell", options.cell,
                   Choices<CellKind>{{"elman", CellKind::kElman}, {"lstm", CellKind::kLstm}},
                   "Default: elman");
  add_count(arguments, "--hidden", options.training.dimension,
            fmt::format("Units, and the size of a word's vector; default: {}",
                        RnnlmOptions::kUsualHidden));
  arguments.option("--init", "VECTORS", options.init, "Start from these word vectors");
  arguments.choice(
      "--softmax", options.softmax,
      Choices<Softmax>{
          {"auto", Softmax::kAuto}, {"full", Softmax::kFull}, {"sampled", Softmax::kSampled}},
      "For training; auto samples a large vocabulary. Perplexities always use the full one");
  add_count(arguments, "--samples", options.samples,
            "Words in the sampled softmax; default: 10 times the root of the vocabulary's size");
  add_count(arguments, "--streams", options.streams,
            "Pieces of text that are trained side by side; default: up to 256, by the text's size");
  arguments.option("--bptt", options.steps, 1, RnnlmOptions::kMostSteps,
                   "Steps that gradients flow back through");
  add_real(arguments, "--dropout", options.dropout, "The share of inputs and outputs to drop");
  add_real(arguments, "--clip", options.clip, "The largest norm of a gradient");
  add_vocabulary_limits(arguments, options.filter);
  arguments.option("--temp-dir", "FOLDER", options.temp_dir,
                   "For text that does not fit in memory; default: beside the output");
  add_run_options(arguments, options.training);
  add_reading(arguments, options.valid_read);
  add_on_error(arguments, options.fail_on_damage);
  return [request] { return run_rnnlm(*request); };
}

}  // namespace

const Command kTrainRnnlm{"train rnnlm", "A recurrent language model, for `gpuidx score`",
                          "gpuidx train rnnlm wiki.idx --valid held-out.txt --cell lstm -o wiki.lm",
                          define_rnnlm};

}  // namespace gpuidx::cli
