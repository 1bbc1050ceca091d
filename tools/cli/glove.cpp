#include "engine/train/glove.h"

#include <filesystem>
#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/corpus_options.h"
#include "tools/cli/messages.h"
#include "tools/cli/stage_bar.h"
#include "tools/cli/train.h"

namespace gpuidx::cli {
namespace {

struct GloveRequest {
  std::string input;
  std::string vocabulary;
  GloveOptions options;
};

void check_input(const GloveRequest& request) {
  std::error_code unreadable;  // opening it will say why
  const bool is_folder = std::filesystem::is_directory(request.input, unreadable);
  if (request.vocabulary.empty()) {
    if (is_folder || (request.input != "-" && !std::filesystem::exists(request.input, unreadable)))
      return;
    throw UsageError(request.input + " is not an index; a co-occurrence file needs --vocab");
  }
  if (is_folder) throw UsageError("--vocab is for a co-occurrence file; an index has its own");
  if (request.input == "-" && request.vocabulary == "-") {
    throw UsageError("only one file can come from standard input");
  }
  const GloveOptions usual;
  const CorpusOptions& corpus = request.options.corpus;
  if (request.options.window != usual.window || corpus.boundary != usual.corpus.boundary ||
      corpus.filter.min_count != usual.corpus.filter.min_count ||
      corpus.filter.min_documents != usual.corpus.filter.min_documents ||
      corpus.filter.with_stop_words) {
    throw UsageError(
        "a co-occurrence file's words and window were chosen when it was made; of those options, "
        "only --max-size applies to it");
  }
}

ExitStatus run_glove(const GloveRequest& request) {
  check_input(request);
  return run_training(request.options.training, "records", [&](const TrainingObserver& training) {
    StageBar bar;
    const GloveObserver observer{training, std::ref(bar)};
    return request.vocabulary.empty()
               ? train_glove(open_index(request.input), request.options, observer)
               : train_glove(request.input, request.vocabulary, request.options, observer);
  });
}

Command::Run define_glove(Arguments& arguments) {
  const auto request = std::make_shared<GloveRequest>();
  GloveOptions& options = request->options;
  arguments.positional("INPUT", request->input, "An index, or GloVe's binary co-occurrence file");
  arguments.option("--vocab", "FILE", request->vocabulary, "The co-occurrence file's vocabulary");
  add_cooccurrence_window(arguments, options.window);
  arguments.option("--x-max", "X", options.weighting.x_max,
                   "Rarer pairs than this weigh less; default: 100");
  arguments.option("--alpha", "X", options.weighting.alpha,
                   "The power by which they do; default: 0.75");
  add_corpus_options(arguments, options.corpus);
  add_training(arguments, options.training);
  return [request] { return run_glove(*request); };
}

}  // namespace

const Command kGlove{"train glove", "Fit vectors to the logarithms of co-occurrence counts",
                     "gpuidx train glove crawl.idx -o vectors.txt --dim 300 --window 10",
                     define_glove, Ranks::kAll};

}  // namespace gpuidx::cli
