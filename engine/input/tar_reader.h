#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "engine/input/buffer.h"
#include "engine/input/byte_stream.h"

struct archive;

namespace gpuidx {

// The regular files of a tar archive. As a stream, it is the current one.
class TarReader final : public ByteStream {
 public:
  explicit TarReader(ByteStream& source);

  // Moves to the next file and gives its name; nothing at the end of the archive or at a fault.
  std::optional<std::string> next_member();

  // Passes what is unread of the current file.
  void skip_member();

  std::size_t read(std::span<char> out) override;
  // A fault ends the whole archive.
  const StreamFault* fault() const override { return fault_ ? &*fault_ : nullptr; }

 private:
  std::int64_t supply(const void** block) noexcept;
  bool succeeded(std::int64_t result);
  void fail(const std::string& cause);

  ByteStream& source_;
  Buffer block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string_view unread_;  // of the block that libarchive last gave
  std::uint64_t bytes_read_ = 0;
  std::uint64_t final_zeros_ = 0;
  bool member_ended_ = false;
  bool source_ended_ = false;
  bool starved_ = false;          // libarchive asked for more after that
  std::exception_ptr exception_;  // on its way past libarchive
  std::optional<StreamFault> fault_;
};

}  // namespace gpuidx
