// All that the engine needs of Apache Arrow. It is implemented in a module of its own, loaded on
// first use, because Arrow is slow to load and may not be installed. Bad data throws
// std::exception.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

// A page of a column, still compressed.
struct ParquetPage {
  enum class Kind : std::uint8_t {
    kDictionary,
    kIndices,  // into the dictionary
    kPlain,    // the values take no more room than the page
    kOther,
  };

  Kind kind;
  std::int64_t values;
  std::uint64_t decoded_bytes;  // an estimate for a dictionary
  std::string_view stored;      // with its header
  std::shared_ptr<const void> owner;
};

// Decodes pages of one column, on any thread. It may outlive its file.
class ParquetDecoder {
 public:
  virtual ~ParquetDecoder() = default;

  // Only queues the page. A dictionary comes once, before any indices.
  virtual void feed(const ParquetPage& page) = 0;

  // The next value as text, empty for null. It lasts until the next call.
  virtual std::string_view next() = 0;
};

// One column of one row group.
class ParquetColumn {
 public:
  virtual ~ParquetColumn() = default;

  // Throws if there is none.
  virtual ParquetPage next_page() = 0;
  virtual std::unique_ptr<ParquetDecoder> make_decoder() const = 0;
};

class ParquetFile {
 public:
  virtual ~ParquetFile() = default;

  // With dots between nested names, and [] after a column of lists, which cannot be read.
  virtual std::vector<std::string> column_paths() const = 0;
  virtual int row_groups() const = 0;
  virtual std::int64_t rows(int group) const = 0;
  virtual std::unique_ptr<ParquetColumn> open_column(int group, int column) const = 0;
};

// The module's one export. The caller owns the result and keeps the descriptor.
extern "C" [[gnu::visibility("default")]] ParquetFile* gpuidx_open_parquet(int descriptor);

using ParquetOpener = decltype(&gpuidx_open_parquet);

// Finds that function. Throws Refusal if the module or Arrow is missing.
ParquetOpener load_parquet_module();

}  // namespace gpuidx
