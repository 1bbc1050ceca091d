// Sorted keys and values: written once as a file, then read from that file or from a database.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace rocksdb {
class Iterator;
class SstFileWriter;
struct ReadOptions;
}  // namespace rocksdb

namespace gpuidx {

struct TableFile {
  std::string path;
  std::string checksum;
};

// Reads the whole file, and throws IndexError unless it has its checksum.
void verify_checksum(const TableFile& file);

// Waits until the file is on disk.
void sync_file(const TableFile& file);

class TableWriter {
 public:
  explicit TableWriter(std::string path);
  ~TableWriter();

  // Keys must rise.
  void add(std::string_view key, std::string_view value);

  // There must have been an add().
  TableFile finish();

 private:
  std::string path_;
  std::unique_ptr<rocksdb::SstFileWriter> writer_;
};

// A scan leaves the block cache to the look-ups. So does a load, which also reads far ahead.
enum class Access : std::uint8_t { kLookUp, kScan, kLoad };

// Visits the keys that begin with a prefix, and knows them by the rest. For one thread at a time.
class TableCursor {
 public:
  TableCursor(std::shared_ptr<rocksdb::Iterator> iterator, std::string prefix, std::string subject);

  // Each is false where there is no such key, and throws IndexError for damage.
  bool seek(std::string_view first_key);
  bool next();

  // The value of a key that must be there.
  std::string_view get(std::string_view key);

  std::string_view key() const;
  std::string_view value() const;

 private:
  bool is_valid() const;

  std::shared_ptr<rocksdb::Iterator> iterator_;
  std::string target_;  // the prefix, then the key last sought
  std::size_t prefix_size_;
  std::string subject_;
};

// The keys that begin with some prefix. It keeps its file or database open, as its cursors do, and
// any thread may use it.
class Table {
 public:
  using OpenIterator =
      std::function<std::shared_ptr<rocksdb::Iterator>(const rocksdb::ReadOptions&)>;

  // `subject` names the table in messages.
  Table(OpenIterator open, std::string subject)
      : open_(std::move(open)), subject_(std::move(subject)) {}

  static Table open_file(const std::string& path);

  Table within(std::string_view prefix) const {
    Table part = *this;
    part.prefix_ += prefix;
    return part;
  }

  TableCursor cursor(Access access) const;

 private:
  OpenIterator open_;
  std::string subject_;
  std::string prefix_;
};

}  // namespace gpuidx
