#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/common/bit_io.h"

namespace gpuidx {

// A Writer of whole bytes, to memory that is known to have room.
struct ByteCursor {
  char* at;

  void put(std::uint64_t byte, std::uint32_t /*width*/) { *at++ = static_cast<char>(byte); }
};

inline std::size_t shared_length(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// Writes what ByteReader reads.
class ByteWriter {
 public:
  void varint(std::uint64_t value) {
    constexpr std::size_t kLongestVarint = 10;
    ByteCursor out{room(kLongestVarint)};
    put_varint(out, value);
    size_ = out.at - buffer_.data();
  }

  void bytes(std::string_view text) {
    std::ranges::copy(text, room(text.size()));
    size_ += text.size();
  }

  void string(std::string_view text) {
    varint(text.size());
    bytes(text);
  }

  // The length of the start that `text` shares with `previous`, then the rest as a string.
  void front_coded(std::string_view text, std::string_view previous) {
    const std::size_t shared = shared_length(text, previous);
    varint(shared);
    string(text.substr(shared));
  }

  std::size_t size() const { return size_; }
  std::string_view view() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  char* room(std::size_t bytes) {
    if (size_ + bytes > buffer_.size()) buffer_.resize(2 * (size_ + bytes));
    return buffer_.data() + size_;
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

}  // namespace gpuidx
