// The device's Writers for the codecs: one measures a block, and one fills exactly that much.
#pragma once

#include <cstdint>

#include "kernels/common/bit_io.h"
#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

class BitCounter {
 public:
  __device__ void put(std::uint64_t /*value*/, std::uint32_t width) { bits_ += width; }
  __device__ void align() { bits_ = bytes() * 8; }
  __device__ std::uint32_t bytes() const { return bytes_for_bits(bits_); }

 private:
  std::uint32_t bits_ = 0;
};

// Touches no byte but its own, since the next belongs to another thread. align() writes the last.
class ExactBitWriter {
 public:
  __device__ explicit ExactBitWriter(DeviceSpan<std::uint8_t> out) : out_(out) {}

  // `value` must fit in `width` bits.
  __device__ void put(std::uint64_t value, std::uint32_t width) {
    if (width > 32) {
      put_narrow(static_cast<std::uint32_t>(value), 32);
      value >>= 32;
      width -= 32;
    }
    put_narrow(static_cast<std::uint32_t>(value), width);
  }

  __device__ void align() {
    used_ = bytes_for_bits(used_) * 8;
    while (used_ > 0) store<std::uint8_t>();
  }

 private:
  __device__ void put_narrow(std::uint32_t value, std::uint32_t width) {
    pending_ |= std::uint64_t{value} << used_;
    used_ += width;
    while (used_ >= 32) {
      if (reinterpret_cast<std::uintptr_t>(&out_[at_]) % sizeof(std::uint32_t) == 0) {
        store<std::uint32_t>();
      } else {
        store<std::uint8_t>();
      }
    }
  }

  template <class Unit>
  __device__ void store() {
    constexpr std::uint32_t kBytes = sizeof(Unit);
    *reinterpret_cast<Unit*>(out_.slice(at_, at_ + kBytes).data()) = static_cast<Unit>(pending_);
    at_ += kBytes;
    pending_ >>= kBytes * 8;
    used_ -= kBytes * 8;
  }

  DeviceSpan<std::uint8_t> out_;
  std::uint32_t at_ = 0;
  std::uint64_t pending_ = 0;
  std::uint32_t used_ = 0;
};

}  // namespace gpuidx::GPUIDX_SIMT
