// A term's postings, in blocks of kPostingBlock (the last may be shorter):
//
//   varint  last document - base     base: 1 + the document before the block, or 0
//   varint  largest frequency
//   varint  shortest document length
//   byte    gap width
//   bits    a gap a posting          document - (1 + the document before it); then byte-aligned
//   bits    frequency - 1 each       as wide as the largest needs; then byte-aligned
//
// Most terms have too few postings to repay that header. A list of under kShortList is instead,
// for each posting:
//
//   varint  gap * 2 + (1 if the frequency is 1)
//   varint  frequency, unless it is 1
#pragma once

#include <cstdint>

#include "kernels/common/bit_io.h"
#include "kernels/common/host_device.h"

namespace gpuidx {

using DocId = std::uint32_t;  // a document's number within its segment

struct Posting {
  DocId document;
  std::uint32_t frequency;

  bool operator==(const Posting&) const = default;
};

inline constexpr std::uint32_t kPostingBlock = 128;
inline constexpr std::uint32_t kShortList = 8;
inline constexpr std::uint32_t kMaxPostingBytes = 10;  // a posting, with its share of a header

template <class Writer>
GPUIDX_HOST_DEVICE void pack_short_list(Writer& out, const Posting* list, std::uint32_t size) {
  DocId base = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    const bool once = list[i].frequency == 1;
    put_varint(out, std::uint64_t{list[i].document - base} << 1 | (once ? 1 : 0));
    if (!once) put_varint(out, list[i].frequency);
    base = list[i].document + 1;
  }
}

// Packs the block that begins at list[first], of a list of `size` postings. `lengths` holds every
// document's length.
template <class Writer>
GPUIDX_HOST_DEVICE void pack_posting_block(Writer& out, const Posting* list, std::uint32_t size,
                                           std::uint32_t first, const std::uint32_t* lengths) {
  if (size < kShortList) {
    pack_short_list(out, list, size);
    return;
  }
  const std::uint32_t end = size - first < kPostingBlock ? size : first + kPostingBlock;
  const DocId base = first == 0 ? 0 : list[first - 1].document + 1;

  std::uint32_t all_gaps = 0;
  std::uint32_t largest = 0;
  std::uint32_t shortest = ~0U;
  DocId next = base;
  for (std::uint32_t i = first; i < end; ++i) {
    const Posting posting = list[i];
    const std::uint32_t length = lengths[posting.document];
    all_gaps |= posting.document - next;
    largest = posting.frequency > largest ? posting.frequency : largest;
    shortest = length < shortest ? length : shortest;
    next = posting.document + 1;
  }

  const std::uint32_t gap_width = bits_needed(all_gaps);
  const std::uint32_t frequency_width = bits_needed(largest - 1);
  put_varint(out, next - 1 - base);
  put_varint(out, largest);
  put_varint(out, shortest);
  out.put(gap_width, 8);
  next = base;
  for (std::uint32_t i = first; i < end; ++i) {
    out.put(list[i].document - next, gap_width);
    next = list[i].document + 1;
  }
  out.align();
  for (std::uint32_t i = first; i < end; ++i) out.put(list[i].frequency - 1, frequency_width);
  out.align();
}

}  // namespace gpuidx
