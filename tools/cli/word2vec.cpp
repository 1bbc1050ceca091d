// `train skipgram` and `train cbow`.
#include "engine/train/word2vec.h"

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/corpus_options.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/train.h"

namespace gpuidx::cli {
namespace {

struct Request {
  std::string index;
  Word2vecOptions options;
};

ExitStatus run(const Request& request) {
  return run_training(request.options.training, "words", [&](const TrainingObserver& observer) {
    return train_word2vec(open_index(request.index), request.options, observer);
  });
}

template <Architecture kArchitecture>
Command::Run define(Arguments& arguments) {
  const auto request = std::make_shared<Request>(Request{"", Word2vecOptions(kArchitecture)});
  Word2vecOptions& options = request->options;
  add_index(arguments, request->index);
  arguments.option("--window", options.window, 1, Word2vecOptions::kMostWindow,
                   "The most context words on each side");
  arguments.option("--negative", options.negatives, 1, Word2vecOptions::kMostNegatives,
                   "Noise words for each window");
  const auto set_sample = [&options](const std::string& text) {
    options.sample = parse_real(text);
    if (!(options.sample >= 0 && options.sample < 1)) {
      throw UsageError("it must be 0 or more, and below 1");
    }
  };
  arguments.option("--sample", "X", set_sample,
                   "Thin out words with a larger share of the text; 0 for none; default: 1e-4");
  add_corpus_options(arguments, options.corpus);
  add_training(arguments, options.training);
  return [request] { return run(*request); };
}

}  // namespace

const Command kTrainSkipgram{"train skipgram",
                             "word2vec: predict a word from each of its neighbours",
                             "gpuidx train skipgram crawl.idx -o vectors.bin --dim 300",
                             define<Architecture::kSkipGram>, Ranks::kAll};

const Command kTrainCbow{"train cbow", "word2vec: predict a word from the mean of its neighbours",
                         "gpuidx train cbow crawl.idx -o vectors.txt --epochs 10",
                         define<Architecture::kCbow>, Ranks::kAll};

}  // namespace gpuidx::cli
