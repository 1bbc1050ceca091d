// Reading an input takes two steps. A Source decodes it and cuts it into chunks of whole records,
// one thread at a time. Any number of threads then parse chunks into documents.
//
// Memory. A chunk holds about chunk_bytes, one record, or one Parquet page of up to large_bytes,
// and its batch as much again. Between reads a source holds about chunk_bytes and 300 KiB, plus
// what window_bytes bounds: nothing for gzip, commonly 2 to 64 MiB for zstd and xz, and twice a
// page for each Parquet column. It looks ahead up to 8 MiB in a WARC record whose length is in
// doubt, and 2 MiB in text with no white space. An HTTP body shows its size only as it is parsed,
// so those that expand past large_bytes take turns among themselves. Room over 16 MiB is given back
// after the record that needed it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "engine/input/document_batch.h"
#include "engine/input/read_options.h"
#include "storage/input_record.h"

namespace gpuidx {

inline constexpr std::size_t kMaxRecordBytes = std::size_t{256} << 20;
// Plain text is cut into documents at the first white space past this size.
inline constexpr std::size_t kTextCutBytes = std::size_t{1} << 20;

struct ReadLimits {
  std::size_t chunk_bytes = std::size_t{256} << 10;  // a chunk ends at a record near this size
  // The largest record that memory allows. One between this and kMaxRecordBytes is a FileError.
  std::size_t record_bytes = kMaxRecordBytes;
  // `before_large_record` is called before more than `large_bytes` of one record are held.
  std::size_t large_bytes = kMaxRecordBytes;
  std::function<void()> before_large_record;
  // The most that a source may keep from chunk to chunk for a zstd or xz window, or for Parquet
  // pages. Input that needs more is a FileError.
  std::uint64_t window_bytes = std::uint64_t{4} << 30;
};

// One thread's buffers and parsers, and the chunk that it has in hand. It serves any source.
class Chunk {
 public:
  Chunk();
  ~Chunk();

  // Replaces `batch` with the documents and the account of the chunk last read. The source may
  // have moved on, or be gone.
  void parse(DocumentBatch& batch);

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

// One input: a file, or "-" for standard input.
class Source {
 public:
  virtual ~Source() = default;

  // Takes the next chunk; false at the end of what can be read. Damage is accounted for, never
  // thrown.
  virtual bool read(Chunk& chunk) = 0;

  // The point after the last chunk read.
  virtual InputPosition position() const = 0;

  // Once read() is false: the account of whatever lies past position(), such as a cut record.
  virtual InputAccount tail() const = 0;

  // How far into the file, as stored, reading has come.
  virtual std::uint64_t stored_bytes_read() const = 0;
};

// The source goes on from `resume`, and throws FileError if what lies before it has changed.
// The documents of a tar member are known as `name`/member; by default `name` is the path.
std::unique_ptr<Source> open_source(const std::string& path, const ReadOptions& options,
                                    const ReadLimits& limits, const InputPosition& resume = {},
                                    const std::string& name = {});

}  // namespace gpuidx
