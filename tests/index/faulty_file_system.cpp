#include "tests/index/faulty_file_system.h"

#include <sys/stat.h>

#include <filesystem>
#include <limits>
#include <map>
#include <mutex>

#include "storage/rocks.h"

namespace gpuidx::test {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

struct FaultyFileSystem::State {
  static constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();

  // Does the operation unless it is to fail.
  template <class Operation>
  IOStatus attempt(Operation operation, bool syncs_a_table = false) {
    const std::lock_guard lock(mutex);
    if (fault == Fault::kTableSyncError && !syncs_a_table) return operation();
    if (count++ == strike_at || is_dead()) return IOStatus::IOError("planted fault");
    return operation();
  }

  bool is_dead() const { return count > strike_at && fault == Fault::kPowerLoss; }

  std::mutex mutex;
  std::uint64_t count = 0;
  std::uint64_t strike_at = kNever;
  Fault fault = Fault::kOneError;
  std::map<ino_t, std::uintmax_t> synced_sizes;  // by inode, which links and renames keep
};

namespace {

using State = FaultyFileSystem::State;

ino_t inode_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return status.st_ino;
}

class File final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  File(std::unique_ptr<rocksdb::FSWritableFile> file, const std::string& path, State& state)
      : FSWritableFileOwnerWrapper(std::move(file)),
        state_(state),
        is_table_(path.ends_with(".sst")),
        inode_(inode_of(path)),
        size_(std::filesystem::file_size(path)) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& io, IODebugContext* debug) override {
    return state_.attempt([&] {
      size_ += data.size();
      return target()->Append(data, io, debug);
    });
  }

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& io,
                  const rocksdb::DataVerificationInfo& /*info*/, IODebugContext* debug) override {
    return Append(data, io, debug);
  }

  IOStatus Sync(const IOOptions& /*io*/, IODebugContext* /*debug*/) override {
    const auto note = [&] {
      state_.synced_sizes[inode_] = size_;
      return IOStatus::OK();
    };
    return state_.attempt(note, is_table_);
  }

  IOStatus Fsync(const IOOptions& io, IODebugContext* debug) override { return Sync(io, debug); }

 private:
  State& state_;
  bool is_table_;
  ino_t inode_;
  std::uintmax_t size_;
};

class Folder final : public rocksdb::FSDirectory {
 public:
  explicit Folder(State& state) : state_(state) {}

  IOStatus Fsync(const IOOptions& /*io*/, IODebugContext* /*debug*/) override {
    return state_.attempt([] { return IOStatus::OK(); });
  }

  IOStatus Close(const IOOptions& /*io*/, IODebugContext* /*debug*/) override {
    return IOStatus::OK();
  }

 private:
  State& state_;
};

class System final : public rocksdb::FileSystemWrapper {
 public:
  using Result = std::unique_ptr<rocksdb::FSWritableFile>;

  explicit System(std::shared_ptr<State> state)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), state_(std::move(state)) {}

  const char* Name() const override { return "Faulty"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           Result* result, IODebugContext* debug) override {
    return state_->attempt([&] {
      const IOStatus status = target()->NewWritableFile(path, options, result, debug);
      state_->synced_sizes[inode_of(path)] = 0;
      return watch(status, path, *result);
    });
  }

  IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                              Result* result, IODebugContext* debug) override {
    return state_->attempt([&] {
      const IOStatus status = target()->ReopenWritableFile(path, options, result, debug);
      return watch(status, path, *result);
    });
  }

  IOStatus NewDirectory(const std::string& /*path*/, const IOOptions& /*io*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result,
                        IODebugContext* /*debug*/) override {
    *result = std::make_unique<Folder>(*state_);
    return IOStatus::OK();
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& io,
                      IODebugContext* debug) override {
    return state_->attempt([&] { return target()->RenameFile(from, to, io, debug); });
  }

  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& io,
                    IODebugContext* debug) override {
    return state_->attempt([&] { return target()->LinkFile(from, to, io, debug); });
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& io,
                      IODebugContext* debug) override {
    const std::lock_guard lock(state_->mutex);
    if (state_->is_dead()) return IOStatus::IOError("planted fault");
    return target()->DeleteFile(path, io, debug);
  }

 private:
  IOStatus watch(IOStatus status, const std::string& path, Result& file) {
    if (status.ok()) file = std::make_unique<File>(std::move(file), path, *state_);
    return status;
  }

  std::shared_ptr<State> state_;
};

}  // namespace

FaultyFileSystem::FaultyFileSystem() : state_(std::make_shared<State>()) {
  use_file_system(std::make_shared<System>(state_));
}

FaultyFileSystem::~FaultyFileSystem() { use_file_system(rocksdb::FileSystem::Default()); }

void FaultyFileSystem::arm(std::uint64_t number, Fault fault) {
  state_->count = 0;
  state_->strike_at = number;
  state_->fault = fault;
  state_->synced_sizes.clear();
}

bool FaultyFileSystem::recover(const std::string& folder) {
  if (state_->is_dead() && std::filesystem::exists(folder)) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      const auto synced = state_->synced_sizes.find(inode_of(file.path()));
      if (file.is_regular_file() && synced != state_->synced_sizes.end()) {
        std::filesystem::resize_file(file, synced->second);
      }
    }
  }
  const bool struck = state_->count > state_->strike_at;
  state_->strike_at = State::kNever;
  return struck;
}

}  // namespace gpuidx::test
