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

// These use arithmetic in place of conditions, which a compiler may turn into branches before it
// would vectorize them.
GPUIDX_HOST_DEVICE constexpr std::uint32_t class_width(std::uint32_t size_class) {
  const std::uint32_t is_wide = (size_class + 2) >> kSizeClassBits;
  const std::uint32_t is_widest = (size_class + 1) >> kSizeClassBits;
  return size_class + is_wide * (kWideBits - kWideClass) +
         is_widest * (kWidestBits - kWideBits - 1);
}

GPUIDX_HOST_DEVICE constexpr TermId class_base(std::uint32_t size_class) {
  const std::uint32_t is_widest = (size_class + 1) >> kSizeClassBits;
  return (1U << (size_class - is_widest)) - 1 + (is_widest << kWideBits);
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
  const std::uint32_t is_widest = (class_base(kWideClass + 1) - 1 - id) >> 31;
  const std::uint32_t size_class = (doublings < kWideClass ? doublings : kWideClass) + is_widest;
  return {id - class_base(size_class), size_class, class_width(size_class)};
}

// Two entries' codes as one, since each put waits for the one before.
struct StreamPair {
  std::uint64_t offsets;
  std::uint32_t classes;
  std::uint32_t width;
};

// After an odd last entry comes kLineEnd, whose code is just the padding.
GPUIDX_HOST_DEVICE StreamPair stream_pair(TermId first_id, TermId second_id) {
  const StreamCode first = stream_code(first_id);
  const StreamCode second = stream_code(second_id);
  return {first.offset | std::uint64_t{second.offset} << first.width,
          first.size_class | second.size_class << kSizeClassBits, first.width + second.width};
}

// Packs a block of `pairs` pairs; pair_at(i) gives the i-th.
template <class Writer, class PairAt>
GPUIDX_HOST_DEVICE void pack_stream_pairs(Writer& out, std::size_t pairs, PairAt&& pair_at) {
  std::size_t done = 0;
  for (; done + 4 <= pairs; done += 4) {
    out.put(pair_at(done).classes | pair_at(done + 1).classes << 8 |
                pair_at(done + 2).classes << 16 | pair_at(done + 3).classes << 24,
            32);
  }
  for (; done < pairs; ++done) out.put(pair_at(done).classes, 8);
  for (std::size_t i = 0; i < pairs; ++i) {
    const StreamPair pair = pair_at(i);
    out.put(pair.offsets, pair.width);
  }
  out.align();
}

// Packs a block of `size` entries; id_at(i) gives the i-th.
template <class Writer, class IdAt>
GPUIDX_HOST_DEVICE void pack_stream_block(Writer& out, std::size_t size, IdAt&& id_at) {
  pack_stream_pairs(out, (size + 1) / 2, [&](std::size_t i) {
    return stream_pair(id_at(2 * i), 2 * i + 1 < size ? id_at(2 * i + 1) : kLineEnd);
  });
}

}  // namespace gpuidx
