#include "engine/train/cooccur.h"

#include <fmt/core.h>

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/corpus_options.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/stage_bar.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

struct CooccurRequest {
  std::string index;
  CooccurOptions options;
  bool json = false;
};

void print_json(const CooccurSummary& summary, double seconds) {
  JsonObject object;
  object.add("words", summary.words)
      .add("pairs", summary.cells)
      .add("device", summary.device)
      .add("milliseconds", static_cast<std::uint64_t>(seconds * 1000));
  print_summary(object);
}

ExitStatus run_cooccur(const CooccurRequest& request) {
  if (request.json && (request.options.output == "-" || request.options.vocabulary_output == "-")) {
    throw UsageError("--json needs standard output for itself; name files for the rest");
  }
  const ProgressBar clock;
  const Snapshot index = open_index(request.index);
  StageBar bar;
  const CooccurObserver observer{warn, std::ref(bar)};
  const CooccurSummary summary = write_cooccurrences(index, request.options, observer);
  tell(fmt::format("Counted {} of {} in {:.2f} s on the {}", counted(summary.cells, "pair"),
                   counted(summary.words, "word"), clock.seconds(), summary.device));
  if (request.json && request.options.resources.cluster->is_first())
    print_json(summary, clock.seconds());
  return kDone;
}

Command::Run define_cooccur(Arguments& arguments) {
  const auto request = std::make_shared<CooccurRequest>();
  CooccurOptions& options = request->options;
  add_index(arguments, request->index);
  arguments.option("-o,--output", "FILE", options.output, "Where the matrix goes");
  arguments.required("-o");
  arguments.option("--vocab-out", "FILE", options.vocabulary_output,
                   "Write the words and their counts here, in the matrix's order");
  add_cooccurrence_window(arguments, options.window);
  arguments.choice("--format", options.format,
                   Choices<CooccurrenceFormat>{{"glove", CooccurrenceFormat::kGlove},
                                               {"tsv", CooccurrenceFormat::kTsv},
                                               {"npz", CooccurrenceFormat::kNpz}},
                   "GloVe's binary records, text, or a SciPy sparse matrix; default: glove");
  arguments.flag("--shuffle", options.shuffle, "Shuffle the records, as GloVe's trainer needs");
  arguments.option("--seed", options.seed, "Chooses the shuffled order; default: 1");
  add_corpus_options(arguments, options.corpus);
  add_resources(arguments, options.resources);
  arguments.flag("--json", request->json, "Also print the summary as JSON");
  return [request] { return run_cooccur(*request); };
}

}  // namespace

const Command kCooccur{"cooccur", "Count which words occur near each other",
                       "gpuidx cooccur crawl.idx -o pairs.bin --vocab-out vocab.txt --shuffle",
                       define_cooccur, Ranks::kAll};

}  // namespace gpuidx::cli
