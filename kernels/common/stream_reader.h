#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "kernels/common/byte_reader.h"
#include "kernels/common/stream_codec.h"

namespace gpuidx {

using EntryPair = std::pair<TermId, TermId>;

// All that a byte of size classes says of its two entries.
struct ClassPair {
  TermId first_base;
  TermId second_base;
  std::uint32_t first_mask;
  std::uint32_t second_mask;
  std::uint32_t first_width;
  std::uint32_t width;  // of both

  // The entries whose offsets begin at this bit.
  EntryPair unpack(const char* offsets, std::size_t bit) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, offsets + bit / 8, sizeof bits);
    bits >>= bit % 8;
    return {first_base + (bits & first_mask), second_base + (bits >> first_width & second_mask)};
  }
};

inline constexpr auto kClassPairs = [] {
  std::array<ClassPair, 1U << 2 * kSizeClassBits> pairs{};
  for (std::uint32_t byte = 0; byte < pairs.size(); ++byte) {
    const std::uint32_t first = byte % (1U << kSizeClassBits);
    const std::uint32_t second = byte >> kSizeClassBits;
    pairs[byte] = {class_base(first),
                   class_base(second),
                   (1U << class_width(first)) - 1,
                   (1U << class_width(second)) - 1,
                   class_width(first),
                   class_width(first) + class_width(second)};
  }
  return pairs;
}();

// Unpacks one block from `in` into `entries`, which has its size, and returns the largest.
// kBitSlack bytes past the end of `in` must be readable.
inline TermId unpack_stream_block(ByteReader& in, std::span<TermId> entries) {
  const std::string_view classes = in.bytes((entries.size() + 1) / 2);
  const std::string_view offsets = in.rest();
  std::size_t bit = 0;
  TermId largest = 0;
  const auto next_pair = [&](char both_classes) {
    const ClassPair& pair = kClassPairs[static_cast<std::uint8_t>(both_classes)];
    if (bit / 8 > offsets.size()) throw MalformedData();
    const auto [first, second] = pair.unpack(offsets.data(), bit);
    bit += pair.width;
    largest = std::max(largest, std::max(first, second));
    return std::pair(first, second);
  };
  for (std::size_t i = 0; i < entries.size() / 2; ++i) {
    std::tie(entries[2 * i], entries[2 * i + 1]) = next_pair(classes[i]);
  }
  // The spare half of a last byte is class 0, which takes no bits.
  if (entries.size() % 2 != 0) entries.back() = next_pair(classes.back()).first;
  in.bytes(bytes_for_bits(bit));
  return largest;
}

// The same for all the blocks of a document.
inline TermId unpack_stream(std::string_view bytes, std::span<TermId> entries) {
  ByteReader in(bytes);
  TermId largest = 0;
  while (!entries.empty()) {
    const std::size_t size = std::min<std::size_t>(kStreamBlock, entries.size());
    largest = std::max(largest, unpack_stream_block(in, entries.first(size)));
    entries = entries.subspan(size);
  }
  return largest;
}

}  // namespace gpuidx
