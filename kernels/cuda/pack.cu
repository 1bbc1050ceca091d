// A thread takes one codec block: it measures it, a scan places it, and it writes it.
#include "kernels/cuda/bit_writers.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/pack.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

__device__ std::uint32_t range_size(ConstNumbers starts, std::uint32_t i) {
  return starts[i + 1] - starts[i];
}

struct PostingCodec {
  PostingLists lists;
  DeviceSpan<const std::uint8_t> is_stop;
  ConstNumbers lengths;

  __device__ std::uint32_t blocks(std::uint32_t place) const {
    return is_stop[place] != 0 ? 0 : divide_up(range_size(lists.starts, place), kPostingBlock);
  }

  template <class Writer>
  __device__ void pack(Writer& out, std::uint32_t place, std::uint32_t block) const {
    pack_posting_block(out, &lists.postings[lists.starts[place]], range_size(lists.starts, place),
                       block * kPostingBlock, lengths.data());
  }
};

struct StreamCodec {
  EntryStream stream;

  __device__ std::uint32_t blocks(DocId document) const {
    return divide_up(range_size(stream.starts, document), kStreamBlock);
  }

  template <class Writer>
  __device__ void pack(Writer& out, DocId document, std::uint32_t block) const {
    const std::uint32_t first = stream.starts[document] + block * kStreamBlock;
    pack_stream_block(out, min(stream.starts[document + 1] - first, kStreamBlock),
                      [&](std::uint32_t i) { return stream.entries[first + i]; });
  }
};

// Empty when nothing was packed.
struct PackedLists {
  ConstNumbers first_blocks;
  ConstNumbers block_offsets;
  DeviceSpan<const std::uint8_t> bytes;

  __device__ std::uint32_t bytes_of(std::uint32_t list) const {
    if (bytes.size() == 0) return 0;
    return block_offsets[first_blocks[list + 1]] - block_offsets[first_blocks[list]];
  }
};

template <class Codec, class Writer>
__device__ void pack_block(const Codec& codec, ConstNumbers first_blocks, std::uint32_t block,
                           Writer& out) {
  const std::uint32_t list = find_range(first_blocks, block);
  codec.pack(out, list, block - first_blocks[list]);
  out.align();
}

template <class Codec>
PackedLists pack_lists(Stream& stream, Codec codec, std::uint32_t lists, PackBuffers& buffers) {
  const Numbers first_blocks = lay_out(stream, buffers.first_blocks, lists,
                                       [=] __device__(std::uint32_t i) { return codec.blocks(i); });
  const std::uint32_t blocks = stream.read_last(first_blocks);
  const Numbers offsets =
      lay_out(stream, buffers.block_offsets, blocks, [=] __device__(std::uint32_t block) {
        BitCounter counter;
        pack_block(codec, first_blocks, block, counter);
        return counter.bytes();
      });
  const auto bytes = buffers.bytes.reset(stream.read_last(offsets));
  for_each_index(stream, blocks, [=] __device__(std::uint32_t block) {
    ExactBitWriter writer(bytes.slice(offsets[block], offsets[block + 1]));
    pack_block(codec, first_blocks, block, writer);
  });
  return {first_blocks, offsets, bytes};
}

}  // namespace

PackedSegment SegmentPacker::pack(Stream& stream, const InvertedSegment& segment,
                                  bool counts_only) {
  const auto terms = terms_.reset(segment.terms.ids.size());
  const auto documents = documents_.reset(segment.stream.documents());
  PackedLists postings;
  PackedLists entries;
  if (!counts_only) {
    const PostingCodec codec{segment.lists, segment.terms.is_stop, segment.lengths};
    postings = pack_lists(stream, codec, terms.size(), postings_);
    stream.stage_done("pack postings");
    entries = pack_lists(stream, StreamCodec{segment.stream}, documents.size(), entries_);
    stream.stage_done("pack stream");
  }

  for_each_index(stream, terms.size(), [=] __device__(std::uint32_t place) {
    const TermId id = segment.terms.ids[place];
    const std::uint32_t removed_from = id < kMaskedIds ? segment.removed[id] : 0;
    terms[place] = {id, segment.terms.counts[place],
                    range_size(segment.lists.starts, place) + removed_from,
                    postings.bytes_of(place)};
  });
  for_each_index(stream, documents.size(), [=] __device__(DocId document) {
    documents[document] = {range_size(segment.stream.starts, document), segment.lengths[document],
                           entries.bytes_of(document)};
  });

  PackedSegment packed;
  packed.terms = stream.download(terms, host_terms_);
  packed.postings = stream.download(postings.bytes, postings_.host_bytes);
  packed.documents = stream.download(documents, host_documents_);
  packed.stream = stream.download(entries.bytes, entries_.host_bytes);
  packed.dropped = stream.read_last(segment.terms.gaps);  // waits for the copies too
  stream.stage_done("download");
  return packed;
}

}  // namespace gpuidx::GPUIDX_SIMT
