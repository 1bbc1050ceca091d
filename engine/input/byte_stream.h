// An input is read through layers of streams: the file, decompression, a tar member, a charset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/input/buffer.h"

namespace gpuidx {

// Why a stream stopped early.
struct StreamFault {
  enum class Kind : std::uint8_t {
    kUnreadable,  // the system refused
    kBroken,      // cut short, or corrupt to its end
    kLoss,        // corrupt, but more can be read past it
  };

  Kind kind;
  std::string message;
};

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills `out`, unless the stream ends or meets a fault first. So what a layer sees never depends
  // on how a pipe delivered it.
  virtual std::size_t read(std::span<char> out) = 0;

  // After a short read: null if the stream simply ended.
  virtual const StreamFault* fault() const = 0;

  // Goes on after a fault of the kind kLoss.
  virtual void cross_gap() {}
};

// A file, or standard input for "-".
class FileStream final : public ByteStream {
 public:
  explicit FileStream(const std::string& path);
  FileStream(const FileStream&) = delete;
  FileStream& operator=(const FileStream&) = delete;
  ~FileStream() override;

  std::size_t read(std::span<char> out) override;
  const StreamFault* fault() const override { return fault_ ? &*fault_ : nullptr; }

  int descriptor() const { return descriptor_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  void fail();

  int descriptor_;
  bool ended_ = false;
  std::uint64_t bytes_read_ = 0;
  std::optional<StreamFault> fault_;
};

// A layer that reads from another, and by default shares its faults.
class FilterStream : public ByteStream {
 public:
  explicit FilterStream(ByteStream& source) : source_(source) {}

  const StreamFault* fault() const override { return source_.fault(); }
  void cross_gap() override { source_.cross_gap(); }

 protected:
  ByteStream& source() const { return source_; }

 private:
  ByteStream& source_;
};

// A layer that turns each block of another into any number of bytes.
class RewrittenStream : public FilterStream {
 public:
  using FilterStream::FilterStream;

  std::size_t read(std::span<char> out) final;
  void cross_gap() final;

 private:
  // Appends to `out`. The block is the `last` only if the source ended with no fault.
  virtual void rewrite(std::string_view bytes, bool last, Buffer& out) = 0;

  Buffer block_;
  Buffer rewritten_;
  std::string_view unread_;
  bool ended_ = false;
};

// Shows the first bytes of a stream before they are read.
class PeekStream final : public FilterStream {
 public:
  static constexpr std::size_t kHeadBytes = 8192;

  explicit PeekStream(ByteStream& source);

  std::string_view head() const { return head_.view().substr(taken_); }
  void skip(std::size_t count) { taken_ += count; }

  std::size_t read(std::span<char> out) override;

 private:
  Buffer head_;
  std::size_t taken_ = 0;
};

}  // namespace gpuidx
