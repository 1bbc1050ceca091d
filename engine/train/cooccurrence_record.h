#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

namespace gpuidx {

// A record of GloVe's binary file, which has nothing else in it.
struct CooccurrenceRecord {
  static constexpr std::uint32_t kFirstWord = 1;  // the number of the vocabulary's first line

  std::uint32_t word;
  std::uint32_t context;
  double value;

  std::uint64_t pair() const { return std::uint64_t{word} << 32 | context; }

  auto operator<=>(const CooccurrenceRecord&) const = default;
};

template <class Record>
std::string_view as_chars(std::span<Record> records) {
  return {reinterpret_cast<const char*>(records.data()), records.size_bytes()};
}

// The bytes must be aligned for them.
inline std::span<const CooccurrenceRecord> as_records(std::string_view bytes) {
  return {reinterpret_cast<const CooccurrenceRecord*>(bytes.data()),
          bytes.size() / sizeof(CooccurrenceRecord)};
}

}  // namespace gpuidx
