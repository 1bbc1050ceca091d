#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "engine/job/resources.h"
#include "engine/vectors/word_vectors.h"

namespace gpuidx {

// Reads the first `max_rows` rows of word2vec's text or binary format, of fastText's .vec, or of
// GloVe's text, which has no header. The file may be compressed, or "-". The layout is known from
// the contents. Throws FileError, naming the line, for anything malformed, missing or not finite,
// and MemoryLimitError if the vectors do not fit.
WordVectors read_vectors(const std::string& path, const Resources& resources = {},
                         std::uint64_t max_rows = std::numeric_limits<std::uint64_t>::max());

}  // namespace gpuidx
