// How gpuidx sets up RocksDB. Only storage/ and its tests may include this.
#pragma once

#include <rocksdb/file_system.h>
#include <rocksdb/iterator.h>
#include <rocksdb/options.h>

#include <memory>
#include <string_view>

#include "storage/table.h"

namespace gpuidx {

inline constexpr const char* kFileChecksumName = "gpuidx.XXH3";

// The options of every database and table file.
const rocksdb::Options& rocks_options();

// For the files that wait in staging. Finishing one only starts its write-back, so that no worker
// waits for the disk; ingestion syncs it.
const rocksdb::Options& staging_options();

rocksdb::ReadOptions read_options(Access access);

// Takes over an iterator, and keeps what it reads from alive for as long.
std::shared_ptr<rocksdb::Iterator> owning_iterator(rocksdb::Iterator* iterator,
                                                   std::shared_ptr<const void> source);

// Puts `file_system` under all later work, so that a test can make it fail. No index may be open.
void use_file_system(const std::shared_ptr<rocksdb::FileSystem>& file_system);

// Throws an IndexError about `subject`, a path, unless the status is good.
void check(const rocksdb::Status& status, std::string_view subject);

}  // namespace gpuidx
