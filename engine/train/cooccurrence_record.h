#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "engine/train/raw_bytes.h"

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

using RecordSink = std::function<void(std::span<const CooccurrenceRecord>)>;

inline std::span<const CooccurrenceRecord> as_records(std::string_view bytes) {
  return as_array<CooccurrenceRecord>(bytes);
}

}  // namespace gpuidx
