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

struct Word2vecRequest {
  std::string index;
  Word2vecOptions options;
};

ExitStatus run_word2vec(const Word2vecRequest& request) {
  return run_training(request.options.training, "words", [&](const TrainingObserver& observer) {
    return train_word2vec(open_index(request.index), request.options, observer);
  });
}

template <Architecture kArchitecture>
Command::Run define_word2vec(Arguments& arguments) {
  const auto request =
      std::make_shared<Word2vecRequest>(Word2vecRequest{"", Word2vecOptions(kArchitecture)});
  Word2vecOptions& options = request->options;
  add_index(arguments, request->index);
  arguments.option("--window", options.window, 1, Word2vecOptions::kMostWindow,
                   "The most context words on each side");
  arguments.option("--negative", options.negatives, 1, Word2vecOptions::kMostNegatives,
                   "Noise words for each window");
  arguments.option("--sample", "X", options.sample,
                   "Thin out words with a larger share of the text; 0 for none; default: 1e-4");
  add_corpus_options(arguments, options.corpus);
  add_training(arguments, options.training);
  return [request] { return run_word2vec(*request); };
}

}  // namespace

const Command kTrainSkipgram{"train skipgram",
                             "word2vec: predict a word from each of its neighbours",
                             "gpuidx train skipgram crawl.idx -o vectors.bin --dim 300",
                             define_word2vec<Architecture::kSkipGram>, Ranks::kAll};

const Command kTrainCbow{"train cbow", "word2vec: predict a word from the mean of its neighbours",
                         "gpuidx train cbow crawl.idx -o vectors.txt --epochs 10",
                         define_word2vec<Architecture::kCbow>, Ranks::kAll};

}  // namespace gpuidx::cli
