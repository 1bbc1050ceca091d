// The header that comes before each record's block in WARC and ARC files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/input/read_options.h"

namespace gpuidx {

struct Envelope {
  enum class Match : std::uint8_t { kNo, kSoFar, kYes };
  static constexpr std::uint64_t kUnknownLength = std::uint64_t{1} << 60;

  Match match = Match::kNo;
  std::size_t header_bytes = 0;
  std::uint64_t block_bytes = kUnknownLength;  // as declared
  std::string_view type{};  // an ARC record gets the type that WARC would give it
  std::string_view url{};
  std::string_view id{};
  std::string_view content_type{};
  std::string_view payload_type{};  // as the crawler identified it
  std::string_view languages{};
  bool truncated = false;  // the crawler stopped fetching it

  std::uint64_t record_bytes() const { return header_bytes + block_bytes; }
};

// Reads the header that `bytes` begin with. One longer than kMaxHeaderBytes is no match.
Envelope read_envelope(Format format, std::string_view bytes);

}  // namespace gpuidx
