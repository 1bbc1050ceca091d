#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "storage/commit.h"
#include "storage/table.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class Env;
}  // namespace rocksdb

namespace gpuidx {

// An index's RocksDB database. The default column family holds the segments, and each commit has a
// family of its own, so no two files ever overlap. Opening it needs the marker's gate.
class Database {
 public:
  static bool exists(const std::filesystem::path& folder);

  // Opens it for reading, or with `new_commit` for writing, and makes what is missing of it.
  explicit Database(const std::filesystem::path& folder, std::uint64_t new_commit = 0);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // The numbers of the commits that have a family, newest first. A family may be empty.
  std::vector<std::uint64_t> commits() const;

  // The tables keep `owner` alive, which must keep the database so.
  Table segments(const std::shared_ptr<const void>& owner) const;
  Table commit(std::uint64_t number, const std::shared_ptr<const void>& owner) const;

  std::map<SegmentId, TableFile> segment_files() const;

  // The files of these commits, with 0 for the segments.
  std::vector<TableFile> files(const std::set<std::uint64_t>& families) const;

  // Links the files in and syncs: all of them or none.
  void ingest(std::span<const TableFile> segment_files, std::uint64_t commit,
              std::span<const TableFile> commit_files);
  void drop(std::uint64_t commit);

 private:
  class Keeper;

  Table table(rocksdb::ColumnFamilyHandle* family, const std::shared_ptr<const void>& owner) const;
  void remove_leftovers() const;

  std::string folder_;
  bool writing_;
  std::shared_ptr<Keeper> keeper_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> families_;
  std::map<std::uint64_t, rocksdb::ColumnFamilyHandle*> commit_families_;
};

}  // namespace gpuidx
