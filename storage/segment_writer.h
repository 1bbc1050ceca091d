#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/common/packed_segment.h"
#include "storage/commit.h"
#include "storage/document_names.h"
#include "storage/segment_header.h"
#include "storage/table.h"

namespace gpuidx {

// A segment's file, not yet in the database.
struct StagedSegment {
  SegmentEntry entry;
  TableFile file;
  std::uint32_t terms = 0;
};

// Learns where documents came from while an inverter takes their text, then writes both as a file.
class SegmentWriter {
 public:
  void add_run(DocumentOrder start, std::uint32_t documents, std::uint64_t text_bytes);

  // Takes a name for each document of each run, in order.
  NameWriter& names() { return names_; }

  std::uint64_t documents() const { return size_.documents; }
  std::uint64_t text_bytes() const { return size_.text_bytes; }
  std::size_t bytes_held() const { return names_.bytes() + runs_.size() * sizeof(Run); }

  // `packed` holds the same documents, at least one. The writer is then ready for another segment.
  StagedSegment write(const PackedSegment& packed, const std::string& path, bool counts_only);

 private:
  CorpusSize size_;
  std::vector<Run> runs_;
  NameWriter names_;
};

}  // namespace gpuidx
