// Merges the blocks into one list a term, and checks the lists against the histogram.
#pragma once

#include <cstdint>

#include "kernels/common/posting_codec.h"
#include "kernels/cuda/runs.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/term_ids.h"

namespace gpuidx::GPUIDX_SIMT {

struct PostingLists {
  DeviceSpan<const Posting> postings;
  ConstNumbers starts;  // each place's first posting, then the total
};

class BlockMerger {
 public:
  // The result lasts until the next call.
  PostingLists merge(Stream& stream, const PostingBlocks& blocks);

  // Throws DeviceError unless each indexed term's frequencies add up to its count.
  void check_counts(Stream& stream, const PostingLists& lists, const Terms& terms);

 private:
  DeviceArray<Posting> postings_;
  DeviceArray<std::uint32_t> starts_;
  DeviceArray<std::uint32_t> cursors_;
  DeviceArray<std::uint32_t> sums_;
  DeviceArray<std::uint32_t> mismatches_;
};

}  // namespace gpuidx::GPUIDX_SIMT
