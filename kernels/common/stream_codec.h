// A document's token stream, in blocks of kStreamBlock entries (the last may be shorter):
//
//   bits    a 4-bit size class an entry; then byte-aligned
//   bits    each entry's offset in its class, as wide as the class says; then byte-aligned
//
// Ids go by falling count, and each class holds twice the ids of the one before. Under Zipf's law
// the classes are then about equally likely, so the code comes close to the entropy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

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
  std::uint32_t size_class;
  std::uint32_t width;
};

// A float's exponent gives the logarithm in a form that vectorizes. It is exact where it matters,
// below 2^24.
GPUIDX_HOST_DEVICE StreamCode stream_code(TermId id) {
  constexpr std::uint32_t kMantissaBits = 23;
  constexpr std::uint32_t kExponentBias = 127;
  const auto rank = static_cast<float>(static_cast<std::int32_t>(id + 1));
  std::uint32_t rank_bits = 0;
  memcpy(&rank_bits, &rank, sizeof rank);
  const std::uint32_t doublings = (rank_bits >> kMantissaBits) - kExponentBias;
  const std::uint32_t last_class = id >= class_base(kWideClass + 1) ? kWideClass + 1 : kWideClass;
  const std::uint32_t size_class = doublings < last_class ? doublings : last_class;
  return {id - class_base(size_class), size_class, class_width(size_class)};
}

// Packs a block of `size` entries; code_at(i) gives the StreamCode of the i-th. It puts several at
// a time, since each put waits for the one before.
template <class Writer, class CodeAt>
GPUIDX_HOST_DEVICE void pack_stream_block(Writer& out, std::size_t size, CodeAt&& code_at) {
  constexpr std::size_t kClassesPerPut = 8;
  std::size_t done = 0;
  for (; done + kClassesPerPut <= size; done += kClassesPerPut) {
    std::uint32_t classes = 0;
    for (std::size_t i = 0; i < kClassesPerPut; ++i) {
      classes |= code_at(done + i).size_class << i * kSizeClassBits;
    }
    out.put(classes, kClassesPerPut * kSizeClassBits);
  }
  for (; done < size; ++done) out.put(code_at(done).size_class, kSizeClassBits);
  out.align();
  for (std::size_t i = 1; i < size; i += 2) {
    const StreamCode first = code_at(i - 1);
    const StreamCode second = code_at(i);
    out.put(first.offset | std::uint64_t{second.offset} << first.width, first.width + second.width);
  }
  if (size % 2 != 0) out.put(code_at(size - 1).offset, code_at(size - 1).width);
  out.align();
}

}  // namespace gpuidx
