#include "storage/database.h"

#include <rocksdb/db.h>
#include <rocksdb/env.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>

#include "storage/index_entries.h"
#include "storage/rocks.h"

namespace gpuidx {
namespace {

constexpr std::string_view kCommitFamily = "commit-";

// 0 for the default family.
std::uint64_t commit_number(std::string_view family) {
  return number_in(family, kCommitFamily).value_or(0);
}

rocksdb::IngestExternalFileArg ingestion(rocksdb::ColumnFamilyHandle* family,
                                         std::span<const TableFile> files) {
  rocksdb::IngestExternalFileArg arg;
  arg.column_family = family;
  arg.options.move_files = true;
  arg.options.write_global_seqno = false;
  arg.options.verify_file_checksum = false;
  for (const TableFile& file : files) {
    arg.external_files.push_back(file.path);
    arg.files_checksums.push_back(file.checksum);
    arg.files_checksum_func_names.emplace_back(kFileChecksumName);
  }
  return arg;
}

TableFile file_of(const rocksdb::LiveFileMetaData& file) {
  return {file.db_path + file.name, file.file_checksum};
}

}  // namespace

// When the manifest cannot be synced, RocksDB deletes the files that it was ingesting, although the
// record that names them may have reached the disk. So nothing is deleted from the start of an
// ingestion until it has succeeded. The next opening removes whatever no record names.
class Database::Keeper final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;
  const char* Name() const override { return "gpuidx.Keeper"; }

  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& io,
                               rocksdb::IODebugContext* debug) override {
    if (keeps) return rocksdb::IOStatus::OK();
    rocksdb::IOStatus status = target()->DeleteFile(path, io, debug);
    if (!status.ok() && !status.IsPathNotFound() && path.ends_with(".sst")) left_a_table = true;
    return status;
  }

  std::atomic<bool> keeps = false;
  std::atomic<bool> left_a_table = false;  // RocksDB says nothing when it cannot delete one
};

bool Database::exists(const std::filesystem::path& folder) {
  return std::filesystem::exists(folder / entry_name::kCurrent);
}

Database::Database(const std::filesystem::path& folder, std::uint64_t new_commit)
    : folder_(folder),
      writing_(new_commit != 0),
      keeper_(std::make_shared<Keeper>(rocks_options().env->GetFileSystem())),
      env_(make_env(keeper_)) {
  rocksdb::DBOptions options(rocks_options());
  options.env = env_.get();
  options.create_if_missing = writing_;
  options.create_missing_column_families = writing_;

  std::vector<std::string> names{rocksdb::kDefaultColumnFamilyName};
  if (exists(folder)) check(rocksdb::DB::ListColumnFamilies(options, folder_, &names), folder_);
  const std::string new_name = std::string(kCommitFamily) + std::to_string(new_commit);
  if (writing_ && std::ranges::count(names, new_name) == 0) names.push_back(new_name);
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(names.size());
  for (const std::string& name : names) descriptors.emplace_back(name, rocks_options());

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  db_ = open_database(options, folder_, writing_, descriptors, handles);
  for (rocksdb::ColumnFamilyHandle* handle : handles) {
    families_.emplace_back(handle);
    if (const std::uint64_t n = commit_number(handle->GetName())) commit_families_[n] = handle;
  }
}

Database::~Database() {
  families_.clear();
  db_.reset();
  if (writing_) remove_leftovers();
}

std::vector<std::uint64_t> Database::commits() const {
  std::vector<std::uint64_t> numbers;
  numbers.reserve(commit_families_.size());
  for (const auto& [number, family] : commit_families_) numbers.push_back(number);
  std::ranges::reverse(numbers);
  return numbers;
}

Table Database::segments(const std::shared_ptr<const void>& owner) const {
  return table(db_->DefaultColumnFamily(), owner);
}

Table Database::commit(std::uint64_t number, const std::shared_ptr<const void>& owner) const {
  if (!commit_families_.contains(number)) {
    check(rocksdb::Status::Corruption("a tier of the totals is missing"), folder_);
  }
  return table(commit_families_.at(number), owner);
}

std::map<SegmentId, TableFile> Database::segment_files() const {
  std::vector<rocksdb::LiveFileMetaData> files;
  db_->GetLiveFilesMetaData(&files);
  std::map<SegmentId, TableFile> by_id;
  for (const rocksdb::LiveFileMetaData& file : files) {
    if (file.column_family_name != rocksdb::kDefaultColumnFamilyName) continue;
    SegmentId id{};
    file.smallestkey.copy(reinterpret_cast<char*>(id.data()), id.size());
    by_id[id] = file_of(file);
  }
  return by_id;
}

std::vector<TableFile> Database::files(const std::set<std::uint64_t>& families) const {
  std::vector<rocksdb::LiveFileMetaData> live;
  db_->GetLiveFilesMetaData(&live);
  std::vector<TableFile> files;
  for (const rocksdb::LiveFileMetaData& file : live) {
    if (families.contains(commit_number(file.column_family_name))) files.push_back(file_of(file));
  }
  return files;
}

void Database::ingest(std::span<const TableFile> segment_files, std::uint64_t commit,
                      std::span<const TableFile> commit_files) {
  std::vector args{ingestion(commit_families_.at(commit), commit_files)};
  if (!segment_files.empty()) args.push_back(ingestion(db_->DefaultColumnFamily(), segment_files));
  keeper_->keeps = true;
  check(db_->IngestExternalFiles(args), folder_);
  keeper_->keeps = false;
}

void Database::drop(std::uint64_t commit) {
  rocksdb::ColumnFamilyHandle* const family = commit_families_.at(commit);
  check(db_->DropColumnFamily(family), folder_);
  commit_families_.erase(commit);
  // Its files go with its handle.
  std::erase_if(families_, [family](const auto& handle) { return handle.get() == family; });
  if (keeper_->left_a_table) {
    check(rocksdb::Status::IOError("an outdated table cannot be deleted"), folder_);
  }
}

Table Database::table(rocksdb::ColumnFamilyHandle* family,
                      const std::shared_ptr<const void>& owner) const {
  return {[db = db_.get(), family, owner](const rocksdb::ReadOptions& options) {
            return owning_iterator(db->NewIterator(options, family), owner);
          },
          folder_};
}

// RocksDB deletes neither the write-ahead log of each opening, which is always empty, nor the
// options file that a killed writer had half written.
void Database::remove_leftovers() const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (number_in(name, "", ".log") || number_in(name, "", ".dbtmp") ||
        number_in(name, "OPTIONS-", ".dbtmp")) {
      std::filesystem::remove(entry, ignored);
    }
  }
}

}  // namespace gpuidx
