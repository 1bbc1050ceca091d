#pragma once

#include "engine/train/corpus.h"
#include "engine/train/window_weights.h"
#include "tools/cli/arguments.h"

namespace gpuidx::cli {

// The options of `cooccur` and the embedding trainers that say which words they see.
void add_corpus_options(Arguments& arguments, CorpusOptions& corpus);

void add_cooccurrence_window(Arguments& arguments, CooccurrenceWindow& window);

}  // namespace gpuidx::cli
