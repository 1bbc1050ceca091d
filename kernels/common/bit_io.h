// Little-endian bit strings and varints, the raw material of the codecs.
//
// An encoder takes any Writer with put(value, width) and align(), so that a device can measure a
// block with one kind and fill it with another.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/common/host_device.h"

namespace gpuidx {

static_assert(std::endian::native == std::endian::little);

// BitWriter and read_bits() touch up to this many bytes past the ones they mean.
inline constexpr std::size_t kBitSlack = 8;

GPUIDX_HOST_DEVICE std::uint32_t bits_needed(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(value);
#else
  return 63 - __builtin_clzll(std::uint64_t{value} << 1 | 1);
#endif
}

GPUIDX_HOST_DEVICE std::uint32_t bytes_for_bits(std::uint32_t bits) { return (bits + 7) / 8; }

// The host's writer: it stores a whole word each time, and so never branches.
class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* out) : out_(out) {}

  // `value` must fit in `width` bits, at most 56.
  void put(std::uint64_t value, std::uint32_t width) {
    pending_ |= value << used_;
    used_ += width;
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += used_ / 8;
    pending_ >>= used_ & ~7U;
    used_ %= 8;
  }

  void align() {
    out_ += bytes_for_bits(used_);
    pending_ = 0;
    used_ = 0;
  }

  std::uint8_t* position() const { return out_; }

 private:
  std::uint8_t* out_;
  std::uint64_t pending_ = 0;
  std::uint32_t used_ = 0;
};

// Seven bits a byte, lowest first; the top bit says that another byte follows.
template <class Writer>
GPUIDX_HOST_DEVICE void put_varint(Writer& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.put((value & 0x7F) | 0x80, 8);
  out.put(value, 8);
}

inline std::uint32_t read_bits(const std::uint8_t* bytes, std::size_t bit, std::uint32_t width) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes + bit / 8, sizeof word);
  return static_cast<std::uint32_t>((word >> bit % 8) & ((std::uint64_t{1} << width) - 1));
}

}  // namespace gpuidx
