#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/common/bit_io.h"

namespace gpuidx {

// Writes what ByteReader reads.
class ByteWriter {
 public:
  void byte(std::uint8_t value) {
    *room(1) = static_cast<char>(value);
    ++size_;
  }

  void varint(std::uint64_t value) {
    constexpr std::size_t kLongestVarint = 10;
    auto* const begin = reinterpret_cast<std::uint8_t*>(room(kLongestVarint + kBitSlack));
    BitWriter out(begin);
    put_varint(out, value);
    size_ += out.position() - begin;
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
    const std::size_t shared = std::ranges::mismatch(text, previous).in1 - text.begin();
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
