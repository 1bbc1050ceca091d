// Reading GloVe's vocabulary and co-occurrence files. Failures are FileErrors.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "engine/cluster/cluster.h"
#include "engine/train/cooccurrence_record.h"

namespace gpuidx {

// A file of lines "word count", as GloVe's vocab_count and `cooccur --vocab-out` write. Calls
// `visit` for each, which returns false for a word that it has had before.
void read_glove_vocabulary(
    const std::string& path,
    const std::function<bool(std::string_view word, std::uint64_t count)>& visit);

// Gives the records, of a file or of "-", whose words are both among the first `kept_words` of the
// vocabulary's `words`. Records with the value 0 have no weight, and are left out. Each rank reads
// a stretch of a file, and the first reads all of a pipe.
void read_cooccurrences(const std::string& path, std::uint64_t words, std::uint32_t kept_words,
                        const Cluster::Place& place, const RecordSink& out);

}  // namespace gpuidx
