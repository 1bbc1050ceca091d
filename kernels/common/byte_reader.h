#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace gpuidx {

// Stored bytes do not have the layout that they should.
class MalformedData : public std::runtime_error {
 public:
  MalformedData() : std::runtime_error("the index is damaged: a stored record is malformed") {}
};

// Reads varints and strings, and throws MalformedData rather than run past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {})
      : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool empty() const { return at_ == end_; }
  std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

  std::uint8_t byte() {
    if (empty()) throw MalformedData();
    return static_cast<std::uint8_t>(*at_++);
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) [[likely]] {
        return value;
      }
    }
    throw MalformedData();
  }

  std::uint32_t varint32() {
    const std::uint64_t value = varint();
    if (value >> 32 != 0) throw MalformedData();
    return static_cast<std::uint32_t>(value);
  }

  std::string_view bytes(std::size_t size) {
    if (size > rest().size()) throw MalformedData();
    at_ += size;
    return {at_ - size, size};
  }

  // A length, then that many bytes.
  std::string_view string() { return bytes(varint()); }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace gpuidx
