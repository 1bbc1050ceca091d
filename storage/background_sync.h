#pragma once

#include <future>
#include <mutex>
#include <queue>
#include <utility>

#include "storage/table.h"

namespace gpuidx {

// Makes staged files safe on disk, one after another on one thread, while their makers go on. A
// commit then has little left to wait for.
class BackgroundSync {
 public:
  // Any thread may call this, but not during wait().
  void add(TableFile file) {
    const std::lock_guard lock(mutex_);
    unsynced_.push(std::move(file));
    if (unsynced_.size() == 1) syncing_ = std::async(std::launch::async, [this] { sync_all(); });
  }

  // Throws the first failure, which a later sync of that file would not report again.
  void wait() {
    if (syncing_.valid()) syncing_.get();
  }

 private:
  // A file that fails stays in the queue, so no later thread takes the place of this one.
  void sync_all() {
    for (std::unique_lock lock(mutex_); !unsynced_.empty(); unsynced_.pop()) {
      const TableFile file = unsynced_.front();
      lock.unlock();
      sync_file(file);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::queue<TableFile> unsynced_;
  std::future<void> syncing_;  // last, so that its thread ends before the others go
};

}  // namespace gpuidx
