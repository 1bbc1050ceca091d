#pragma once

#include <vector>

#include "engine/query/open_index.h"
#include "engine/query/phrase_set.h"

namespace gpuidx {

// Counts the phrases one by one, in the documents that hold all their terms. A phrase of one term
// gets only its examples.
std::vector<Frequency> look_up_phrases(OpenIndex& index, const PhraseSet& set, bool with_examples,
                                       unsigned threads);

}  // namespace gpuidx
