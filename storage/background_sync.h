#pragma once

#include <future>
#include <utility>

#include "storage/table.h"

namespace gpuidx {

// Makes staged files safe on disk, one after another, while their makers go on. A commit then has
// little left to wait for. For one thread at a time.
class BackgroundSync {
 public:
  void add(TableFile file) {
    last_ =
        std::async(std::launch::async, [before = std::move(last_), file = std::move(file)] mutable {
          if (before.valid()) before.get();
          sync_file(file);
        });
  }

  // Throws the first failure, which a later sync of that file would not report again.
  void wait() {
    if (last_.valid()) last_.get();
  }

 private:
  std::future<void> last_;
};

}  // namespace gpuidx
