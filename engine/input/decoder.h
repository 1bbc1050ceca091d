// One face for the decompression libraries, for files and for HTTP bodies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace gpuidx {

enum class Compression : std::uint8_t { kGzip, kZstd, kBzip2, kXz, kZlib, kDeflate, kBrotli };

std::string_view name_of(Compression compression);

// The compression of a file that begins so. Only the first four kinds can be known this way.
std::optional<Compression> compression_of(std::string_view head);
inline constexpr std::size_t kCompressionMagicBytes = 10;

// Decodes one member at a time: what gzip calls a member, zstd a frame and the others a stream.
class Decoder {
 public:
  enum class Status : std::uint8_t { kMore, kMemberEnd, kCorrupt, kWrongChecksum };

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Comes before each member.
  virtual void start() = 0;

  // Removes what it read from the front of `in`, and what it wrote from the front of `out`.
  virtual Status decode(std::string_view& in, std::span<char>& out) = 0;

  // How much of its output it may keep in memory to refer back to, where that can be large.
  virtual std::uint64_t window_bytes() const { return 0; }
};

std::unique_ptr<Decoder> make_decoder(Compression compression);

}  // namespace gpuidx
