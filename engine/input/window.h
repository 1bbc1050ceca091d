#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/input/buffer.h"
#include "engine/input/byte_stream.h"
#include "engine/input/progress.h"
#include "engine/input/source.h"

namespace gpuidx {

// The bytes of a stream that have been read but not yet passed. Filling invalidates views of them.
class Window {
 public:
  Window(ByteStream& stream, Progress& progress, const ReadLimits& limits)
      : stream_(stream), progress_(progress), limits_(limits) {}

  std::string_view bytes() const { return buffer_.view().substr(begin_); }
  std::size_t size() const { return buffer_.size() - begin_; }

  // Of the first byte: in the whole input, and in this stream.
  std::uint64_t offset() const { return progress_.offset(); }
  std::uint64_t stream_offset() const { return bytes_read_ - size(); }

  // Reads until it holds `count` bytes; false if the stream stops first.
  bool fill(std::size_t count) { return size() >= count || read_to(count); }

  void drop(std::size_t count);
  // Appends the first bytes to `out`. Most often the two exchange buffers instead of copying.
  void take(std::size_t count, Buffer& out);

  // Once fill() has failed: null if the stream simply ended.
  const StreamFault* fault() const { return stream_.fault(); }
  void cross_gap();

  const ReadLimits& limits() const { return limits_; }
  // Up to this size a record needs no LongRecord.
  std::size_t small_record_bytes() const;

 private:
  bool read_to(std::size_t count);

  ByteStream& stream_;
  Progress& progress_;
  const ReadLimits& limits_;
  Buffer buffer_;
  std::size_t begin_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool stopped_ = false;
};

// Follows a record of unknown size from the front of a window. It is held while it fits in
// `hold_bytes`; past that it streams by, and only its size is learned.
class LongRecord {
 public:
  static constexpr std::size_t kLookBehind = 8;

  LongRecord(Window& window, std::size_t hold_bytes) : window_(window), hold_bytes_(hold_bytes) {}

  // Says that the record reaches `at`, and that bytes more than kLookBehind before are done with.
  void reach(std::uint64_t at);

  // All that is at hand from `at` on: at least `count` bytes, unless the stream stops first.
  std::string_view from(std::uint64_t at, std::size_t count = 1);

  // Ends the record. Returns true if it is still whole at the front of the window; otherwise it
  // has been dropped.
  bool end_at(std::uint64_t size);

 private:
  void announce(std::uint64_t size);

  Window& window_;
  std::size_t hold_bytes_;
  std::uint64_t dropped_ = 0;
  bool announced_ = false;
};

}  // namespace gpuidx
