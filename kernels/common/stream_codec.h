// A document's token stream, in blocks of kStreamBlock entries (the last may be shorter):
//
//   bits    a 4-bit size class an entry; then byte-aligned
//   bits    each entry's offset in its class, as wide as the class says; then byte-aligned
//
// Ids go by falling count, and each class holds twice the ids of the one before. Under Zipf's law
// the classes are then about equally likely, so the code comes close to the entropy.
#pragma once

#include <cstdint>

#include "kernels/common/bit_io.h"
#include "kernels/common/host_device.h"

namespace gpuidx {

// An entry of a segment's token stream.
using TermId = std::uint32_t;

inline constexpr TermId kLineEnd = 0;    // closes each line that has any other entry
inline constexpr TermId kGap = 1;        // stands for a dropped token
inline constexpr TermId kFirstTerm = 2;  // terms follow by falling count, then by their bytes

inline constexpr std::uint32_t kStreamBlock = 256;
inline constexpr std::uint32_t kSizeClassBits = 4;
inline constexpr std::uint32_t kMaxEntryBytes = 5;  // an entry, with its share of the alignment

// The last two classes break the doubling, so that sixteen reach the largest id.
inline constexpr std::uint32_t kWideClass = 14;
inline constexpr std::uint32_t kWideBits = 17;
inline constexpr std::uint32_t kWidestBits = 26;
inline constexpr TermId kMaxTermId = 1U << kWidestBits;

GPUIDX_HOST_DEVICE constexpr std::uint32_t class_width(std::uint32_t size_class) {
  if (size_class < kWideClass) return size_class;
  return size_class == kWideClass ? kWideBits : kWidestBits;
}

GPUIDX_HOST_DEVICE constexpr TermId class_base(std::uint32_t size_class) {
  if (size_class <= kWideClass) return (1U << size_class) - 1;
  return (1U << kWideClass) - 1 + (1U << kWideBits);
}

struct StreamCode {
  std::uint32_t offset;
  std::uint8_t size_class;
  std::uint8_t width;
};

GPUIDX_HOST_DEVICE StreamCode stream_code(TermId id) {
  if (id >= class_base(kWideClass + 1)) [[unlikely]] {
    return {id - class_base(kWideClass + 1), kWideClass + 1, kWidestBits};
  }
  const std::uint32_t doublings = bits_needed((id + 1) >> 1);
  const std::uint32_t size_class = doublings < kWideClass ? doublings : kWideClass;
  const std::uint32_t width = size_class + (size_class == kWideClass) * (kWideBits - kWideClass);
  return {id + 1 - (1U << size_class), static_cast<std::uint8_t>(size_class),
          static_cast<std::uint8_t>(width)};
}

// Packs a block of `size` entries; code_at(i) gives the StreamCode of the i-th. It puts them in
// pairs, since each put waits for the one before.
template <class Writer, class CodeAt>
GPUIDX_HOST_DEVICE void pack_stream_block(Writer& out, std::uint32_t size, CodeAt&& code_at) {
  for (std::uint32_t i = 1; i < size; i += 2) {
    out.put(code_at(i - 1).size_class | code_at(i).size_class << kSizeClassBits, 8);
  }
  if (size % 2 != 0) out.put(code_at(size - 1).size_class, 8);
  for (std::uint32_t i = 1; i < size; i += 2) {
    const StreamCode first = code_at(i - 1);
    const StreamCode second = code_at(i);
    out.put(first.offset | std::uint64_t{second.offset} << first.width, first.width + second.width);
  }
  if (size % 2 != 0) out.put(code_at(size - 1).offset, code_at(size - 1).width);
  out.align();
}

}  // namespace gpuidx
