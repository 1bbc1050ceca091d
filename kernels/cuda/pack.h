// Packs the postings and the token stream with the shared codecs, and brings them to the host.
#pragma once

#include <cstdint>

#include "kernels/common/packed_segment.h"
#include "kernels/cuda/merge.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/stop_words.h"
#include "kernels/cuda/term_ids.h"

namespace gpuidx::GPUIDX_SIMT {

struct InvertedSegment {
  Terms terms;
  PostingLists lists;
  EntryStream stream;
  ConstNumbers lengths;  // for each document
  ConstNumbers removed;  // StopWordFilter::count_removed()
};

// Room to pack lists that are each cut into codec blocks.
struct PackBuffers {
  DeviceArray<std::uint32_t> first_blocks;   // of each list
  DeviceArray<std::uint32_t> block_offsets;  // in `bytes`
  DeviceArray<std::uint8_t> bytes;
  PinnedArray<std::uint8_t> host_bytes;
};

class SegmentPacker {
 public:
  // Gives all but the dictionary. The result lasts until the next call.
  PackedSegment pack(Stream& stream, const InvertedSegment& segment, bool counts_only);

 private:
  PackBuffers postings_;
  PackBuffers entries_;
  DeviceArray<PackedTerm> terms_;
  DeviceArray<PackedDocument> documents_;
  PinnedArray<PackedTerm> host_terms_;
  PinnedArray<PackedDocument> host_documents_;
};

}  // namespace gpuidx::GPUIDX_SIMT
