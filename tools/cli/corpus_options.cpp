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

}  // namespace gpuidx::cli
