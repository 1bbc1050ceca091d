#pragma once

#include <cstdint>
#include <string>

#include "engine/job/json.h"
#include "engine/output.h"
#include "engine/query/ranked_terms.h"
#include "storage/snapshot.h"

namespace gpuidx {

enum class VocabularyLayout : std::uint8_t {
  kTsv,       // term, count, documents
  kJson,      // an array of objects with those three
  kWord2vec,  // as its -save-vocab writes: "term count", after a line for </s>
  kGlove,     // as its vocab_count writes: "term count"
};

// A TermFilter's test for the terms that GloVe can take. It sets `note` if it leaves any out.
std::function<bool(std::string_view)> glove_accepts(std::string& note);

// Returns a note on the terms that the layout cannot hold and that were left out, if any were.
std::string write_vocabulary(const Snapshot& index, TermFilter filter, VocabularyLayout layout,
                             std::uint64_t memory, Output& out);

// Write a row for each term: term, count, documents.
TermVisitor tsv_rows(Output& out);
TermVisitor json_rows(JsonRows& rows);

}  // namespace gpuidx
