#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/common/byte_reader.h"
#include "kernels/common/stream_codec.h"

namespace gpuidx {

// Unpacks a document written by pack_stream_block() into `entries`, which has its size. kBitSlack
// bytes past `bytes` must be readable.
inline void unpack_stream(std::string_view bytes, std::span<TermId> entries) {
  struct SizeClass {
    TermId base;
    std::uint32_t width;
  };
  static constexpr auto kClasses = [] {
    std::array<SizeClass, 1U << kSizeClassBits> classes{};
    for (std::uint32_t c = 0; c < classes.size(); ++c) classes[c] = {class_base(c), class_width(c)};
    return classes;
  }();

  ByteReader in(bytes);
  while (!entries.empty()) {
    const auto size =
        static_cast<std::uint32_t>(std::min<std::size_t>(kStreamBlock, entries.size()));
    const std::string_view classes = in.bytes(bytes_for_bits(size * kSizeClassBits));
    const auto* offsets = reinterpret_cast<const std::uint8_t*>(in.rest().data());
    const std::size_t bit_count = in.rest().size() * 8;
    std::uint32_t bit = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      const SizeClass size_class = kClasses[classes[i / 2] >> i % 2 * kSizeClassBits & 0xF];
      if (bit > bit_count) throw MalformedData();
      entries[i] = size_class.base + read_bits(offsets, bit, size_class.width);
      bit += size_class.width;
    }
    in.bytes(bytes_for_bits(bit));
    entries = entries.subspan(size);
  }
}

}  // namespace gpuidx
