#pragma once

#include <cstdint>

#include "kernels/common/posting_codec.h"
#include "storage/commit.h"

namespace gpuidx {

struct SegmentHeader {
  CorpusSize size;
  std::uint32_t terms = 0;
  std::uint64_t length_bytes = 0;  // of the blob of PackedDocuments
  std::uint64_t run_bytes = 0;     // of the blob of Runs
};

// Documents of a segment that follow one another in one input, with no other document between.
struct Run {
  DocumentOrder start;
  DocId first = 0;
  std::uint32_t documents = 0;
};

}  // namespace gpuidx
