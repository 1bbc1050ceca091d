#pragma once

#include <string>
#include <vector>

#include "storage/segment_reader.h"

namespace gpuidx {

using Phrase = std::vector<std::string>;

// A match may overlap another and cross a line end, but not a gap or a document's end.
TermCounts count_phrase(SegmentReader& segment, const Phrase& phrase);

}  // namespace gpuidx
