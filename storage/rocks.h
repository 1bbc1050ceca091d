// How gpuidx sets up RocksDB, whatever its version. Only storage/ and its tests may include this.
#pragma once

#include <rocksdb/file_system.h>
#include <rocksdb/iterator.h>
#include <rocksdb/options.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
struct ColumnFamilyDescriptor;
}  // namespace rocksdb

namespace gpuidx {

inline constexpr const char* kFileChecksumName = "gpuidx.XXH3";

// The options of every database and table file.
const rocksdb::Options& rocks_options();

// For the files that wait in staging. Finishing one only starts its write-back, so that no worker
// waits for the disk; ingestion syncs it.
const rocksdb::Options& staging_options();

// An environment that keeps no threads, so that a forked process can use RocksDB and exit.
std::unique_ptr<rocksdb::Env> make_env(const std::shared_ptr<rocksdb::FileSystem>& file_system);

// Throws as check() does.
std::unique_ptr<rocksdb::DB> open_database(
    const rocksdb::DBOptions& options, const std::string& folder, bool writing,
    const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
    std::vector<rocksdb::ColumnFamilyHandle*>& handles);

// Takes over an iterator, and keeps what it reads from alive for as long.
std::shared_ptr<rocksdb::Iterator> owning_iterator(rocksdb::Iterator* iterator,
                                                   std::shared_ptr<const void> source);

// Puts `file_system` under all later work, so that a test can make it fail. No index may be open.
void use_file_system(const std::shared_ptr<rocksdb::FileSystem>& file_system);

// Throws an IndexError about `subject`, a path, unless the status is good.
void check(const rocksdb::Status& status, std::string_view subject);

}  // namespace gpuidx
