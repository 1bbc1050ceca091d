#pragma once

#include <cstdint>

#include "engine/output.h"
#include "storage/analyzer_settings.h"

namespace gpuidx {

// For each line of UTF-8 read from `descriptor`, writes a line of its terms. It answers as lines
// arrive, and holds no more of one than the text since the last white space: a FileError
// if that does not fit in `memory`. As JSON, the output is an array with an array for each line.
void tokenize_lines(int descriptor, const AnalyzerSettings& settings, std::uint64_t memory,
                    bool as_json, Output& out);

}  // namespace gpuidx
