#include <string>

#include "kernels/cuda/kernel.h"
#include "kernels/cuda/merge.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// Blocks hold documents in order, so to merge is to append. While a block is placed, a term's
// cursor holds the distance from its postings in the block to their place in its list.
void append_block(const Stream& stream, ConstNumbers places, DeviceSpan<const Posting> block,
                  Numbers cursors, DeviceSpan<Posting> merged) {
  for_each_index(stream, block.size(), [=] __device__(std::uint32_t i) {
    if (opens_list(places, i)) cursors[places[i]] -= i;
  });
  for_each_index(stream, block.size(),
                 [=] __device__(std::uint32_t i) { merged[cursors[places[i]] + i] = block[i]; });
  for_each_index(stream, block.size(), [=] __device__(std::uint32_t i) {
    if (closes_list(places, i)) cursors[places[i]] += i + 1;
  });
}

}  // namespace

PostingLists BlockMerger::merge(Stream& stream, const PostingBlocks& blocks) {
  const ConstNumbers sizes = blocks.list_sizes;
  const Numbers starts = lay_out(stream, starts_, sizes.size(),
                                 [=] __device__(std::uint32_t place) { return sizes[place]; });
  if (blocks.ends.size() <= 1) return {blocks.postings, starts};

  const Numbers cursors = cursors_.reset(sizes.size());
  for_each_index(stream, sizes.size(),
                 [=] __device__(std::uint32_t place) { cursors[place] = starts[place]; });
  const auto merged = postings_.reset(blocks.postings.size());
  std::uint32_t begin = 0;
  for (const std::uint32_t end : blocks.ends) {
    append_block(stream, blocks.places.slice(begin, end), blocks.postings.slice(begin, end),
                 cursors, merged);
    begin = end;
  }
  return {merged, starts};
}

void BlockMerger::check_counts(Stream& stream, const PostingLists& lists, const Terms& terms) {
  const Numbers sums =
      lay_out(stream, sums_, lists.postings.size(),
              [=] __device__(std::uint32_t i) { return lists.postings[i].frequency; });
  const Numbers mismatches = stream.zeroed(mismatches_, 1);
  for_each_index(stream, terms.counts.size(), [=] __device__(std::uint32_t place) {
    const std::uint32_t count = sums[lists.starts[place + 1]] - sums[lists.starts[place]];
    if (terms.is_stop[place] == 0 && count != terms.counts[place]) atomicAdd(&mismatches[0], 1U);
  });
  if (const std::uint32_t wrong = stream.read_last(mismatches); wrong != 0) {
    throw DeviceError("the GPU's histogram and postings disagree on " + std::to_string(wrong) +
                      " of " + std::to_string(terms.counts.size()) + " terms");
  }
}

}  // namespace gpuidx::GPUIDX_SIMT
