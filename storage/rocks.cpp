#include "storage/rocks.h"

#include <fmt/format.h>
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/file_checksum.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <xxhash.h>

#include <thread>
#include <utility>

#include "storage/index_error.h"

namespace gpuidx {
namespace {

constexpr std::size_t kBlockCacheBytes = std::size_t{8} << 20;
constexpr std::size_t kWriteBufferBytes = std::size_t{256} << 10;
constexpr std::size_t kWriteBackBytes = std::size_t{2} << 20;
constexpr int kMaxOpenFiles = 128;

class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::NUM_INFO_LOG_LEVELS) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Block checksums leave out a file's footer, so `verify` needs one of the whole.
class FileHash final : public rocksdb::FileChecksumGenerator {
 public:
  FileHash() { XXH3_64bits_reset(state_.get()); }
  void Update(const char* data, std::size_t size) override {
    XXH3_64bits_update(state_.get(), data, size);
  }
  void Finalize() override {}
  std::string GetChecksum() const override {
    return fmt::format("{:016x}", XXH3_64bits_digest(state_.get()));
  }
  const char* Name() const override { return kFileChecksumName; }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(),
                                                                  XXH3_freeState};
};

class FileHashFactory final : public rocksdb::FileChecksumGenFactory {
 public:
  std::unique_ptr<rocksdb::FileChecksumGenerator> CreateFileChecksumGenerator(
      const rocksdb::FileChecksumGenContext& /*context*/) override {
    return std::make_unique<FileHash>();
  }
  const char* Name() const override { return kFileChecksumName; }
};

class UnsyncedFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  using FSWritableFileOwnerWrapper::FSWritableFileOwnerWrapper;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& io, rocksdb::IODebugContext* debug) override {
    return RangeSync(0, GetFileSize(io, debug), io, debug);
  }
};

class StagingFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;
  const char* Name() const override { return "gpuidx.Staging"; }
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<UnsyncedFile>(std::move(*file));
    return status;
  }
};

// RocksDB starts its thread pools at each opening and joins them at exit, where a forked process
// finds them gone. With no flush or compaction there is next to nothing for them to do.
class PoollessEnv final : public rocksdb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;
  const char* Name() const override { return "gpuidx.Poolless"; }
  void IncBackgroundThreadsIfNeeded(int /*count*/, Priority /*pool*/) override {}
  void Schedule(void (*job)(void*), void* argument, Priority /*pool*/, void* /*tag*/,
                void (* /*if_unscheduled*/)(void*)) override {
    std::thread(job, argument).detach();  // closing the database waits for it
  }
};

rocksdb::Options make_options() {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;  // newer RocksDBs would write files that older ones cannot read
  table.checksum = rocksdb::kXXH3;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.block_cache = rocksdb::NewLRUCache(kBlockCacheBytes, /*num_shard_bits=*/3);

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.file_checksum_gen_factory = std::make_shared<FileHashFactory>();
  options.info_log = std::make_shared<SilentLogger>();
  options.db_host_id = "";  // or every file would carry the machine's name
  options.compression = rocksdb::kNoCompression;
  options.writable_file_max_buffer_size = kWriteBufferBytes;
  options.bytes_per_sync = kWriteBackBytes;
  // Files are only ever ingested, never overlap and are never rewritten.
  options.num_levels = 2;
  options.disable_auto_compactions = true;
  options.allow_fallocate = false;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // Opening must not visit every file.
  options.max_open_files = kMaxOpenFiles;
  options.max_file_opening_threads = 1;
  options.table_cache_numshardbits = 0;
  options.skip_stats_update_on_db_open = true;
#if ROCKSDB_MAJOR < 11
  options.skip_checking_sst_file_sizes_on_db_open = true;
#endif
  return options;
}

struct Setup {
  explicit Setup(const std::shared_ptr<rocksdb::FileSystem>& file_system)
      : env(rocksdb::NewCompositeEnv(file_system)),
        staging_env(rocksdb::NewCompositeEnv(std::make_shared<StagingFileSystem>(file_system))) {
    options.env = env.get();
    staging_options.env = staging_env.get();
  }

  std::unique_ptr<rocksdb::Env> env;
  std::unique_ptr<rocksdb::Env> staging_env;
  rocksdb::Options options = make_options();
  rocksdb::Options staging_options = options;
};

// Never destroyed, since RocksDB's own statics may go first.
Setup& setup() {
  static auto* const current = new Setup(rocksdb::FileSystem::Default());
  return *current;
}

}  // namespace

const rocksdb::Options& rocks_options() { return setup().options; }

const rocksdb::Options& staging_options() { return setup().staging_options; }

std::unique_ptr<rocksdb::Env> make_env(const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  return std::make_unique<PoollessEnv>(rocksdb::NewCompositeEnv(file_system));
}

std::unique_ptr<rocksdb::DB> open_database(
    const rocksdb::DBOptions& options, const std::string& folder, bool writing,
    const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
    std::vector<rocksdb::ColumnFamilyHandle*>& handles) {
#if ROCKSDB_MAJOR < 11
  rocksdb::DB* db = nullptr;
#else
  std::unique_ptr<rocksdb::DB> db;
#endif
  check(writing ? rocksdb::DB::Open(options, folder, families, &handles, &db)
                : rocksdb::DB::OpenForReadOnly(options, folder, families, &handles, &db),
        folder);
  return std::unique_ptr<rocksdb::DB>(std::move(db));  // NOLINT(performance-move-const-arg)
}

std::shared_ptr<rocksdb::Iterator> owning_iterator(rocksdb::Iterator* iterator,
                                                   std::shared_ptr<const void> source) {
  return {iterator, [source = std::move(source)](rocksdb::Iterator* owned) { delete owned; }};
}

void use_file_system(const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  setup() = Setup(file_system);
}

void check(const rocksdb::Status& status, std::string_view subject) {
  if (status.ok()) return;
  if (status.IsCorruption() || status.IsPathNotFound()) {
    throw IndexError(fmt::format("{}: the index is damaged; restore it or build it again ({})",
                                 subject, status.ToString()));
  }
  throw IndexError(fmt::format("{}: {}", subject, status.ToString()));
}

}  // namespace gpuidx
