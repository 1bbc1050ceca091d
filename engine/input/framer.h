// A framer finds the records of one format in one file or member.
//
// A record ends with its last byte: the line ends after it belong to the next. So a position stays
// valid when a file without a final line end grows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/input/account.h"
#include "engine/input/chunk_state.h"
#include "engine/input/window.h"

namespace gpuidx {

struct Demand {
  std::size_t bytes;       // about how much to add to the chunk
  std::uint64_t distance;  // to a position that must be stopped at, if it is between two records
};

class Framer {
 public:
  enum class Step : std::uint8_t { kRecords, kOpenEnded, kStopped };

  virtual ~Framer() = default;

  // Passes one or more whole records, and adds them to the chunk or accounts for them.
  virtual Step next(Chunk::State& chunk, Accountant& accountant, Demand demand) = 0;

  // After kStopped: accounts for what is left. Returns true if it goes on past a gap.
  virtual bool finish(Accountant& accountant) = 0;

  // How far it has come in a file that it reads by itself and not through the stream.
  virtual std::uint64_t stored_bytes_read() const { return 0; }
};

// A framer that reads a stream from start to end.
class StreamFramer : public Framer {
 public:
  StreamFramer(ByteStream& stream, Progress& progress, const ReadLimits& limits)
      : window_(stream, progress, limits) {}

  bool finish(Accountant& accountant) override;

 protected:
  Window& window() { return window_; }

  // Moves the first `size` bytes of the window to the chunk, as one slice.
  void take(Chunk::State& chunk, std::size_t size, std::uint64_t number, bool continued = false);

  // Stops in a record that the stream does not complete. `place` is like "line 7".
  Step stop_inside(std::uint64_t offset, const std::string& place);
  Step stop_with(std::string_view why, std::uint64_t offset, std::string message);

  // Accounts for a record that a LongRecord did not hold, or throws MemoryShortage.
  static void refuse(std::uint64_t size, std::uint64_t offset, const std::string& place,
                     Accountant& accountant);

 private:
  Window window_;
  std::string_view loss_reason_;  // empty if it stopped between two records
  Damage loss_;
};

std::unique_ptr<Framer> make_line_framer(Format format, ByteStream& stream, Progress& progress,
                                         const ReadOptions& options, const ReadLimits& limits);
std::unique_ptr<Framer> make_file_framer(Format format, ByteStream& stream, Progress& progress,
                                         const ReadLimits& limits);
std::unique_ptr<Framer> make_crawl_framer(Format format, ByteStream& stream, Progress& progress,
                                          const ReadLimits& limits);

}  // namespace gpuidx
