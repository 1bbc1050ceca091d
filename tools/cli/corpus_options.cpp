#include "tools/cli/corpus_options.h"

#include "tools/cli/shared_options.h"

namespace gpuidx::cli {

void add_corpus_options(Arguments& arguments, CorpusOptions& corpus) {
  add_vocabulary_limits(arguments, corpus.filter);
  arguments.flag("--with-stopwords", corpus.filter.with_stop_words, "Include the stop words");
  arguments.choice("--boundary", corpus.boundary,
                   Choices<Boundary>{{"line", Boundary::kLine}, {"document", Boundary::kDocument}},
                   "What a window does not reach across; default: line");
  arguments.option("--temp-dir", "FOLDER", corpus.temp_dir,
                   "For what does not fit in memory; default: beside the output");
}

void add_cooccurrence_window(Arguments& arguments, CooccurrenceWindow& window) {
  arguments.option("--window", window.width, 1, CooccurrenceWindow::kWidest,
                   "How many words on each side are near");
  arguments.choice(
      "--weight", window.weighting,
      Choices<Weighting>{{"harmonic", Weighting::kHarmonic}, {"flat", Weighting::kFlat}},
      "A pair at distance d counts 1/d, or 1; default: harmonic");
}

}  // namespace gpuidx::cli
