#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <vector>

#include "engine/input/document_batch.h"
#include "storage/input_record.h"
#include "storage/staging.h"
#include "storage/term_table.h"

namespace gpuidx {

// Drops each document whose text an earlier one had, for one round of a build. The round's own
// hashes are in memory, and those of earlier commits on disk. Any thread may use it.
class DuplicateFilter {
 public:
  DuplicateFilter(std::vector<TermTable> committed, std::size_t max_hashes);

  // Batches are numbered from 0 in the order of documents, and each waits for those before it.
  // False if it is time to commit, for want of memory.
  bool filter(DocumentBatch& batch, std::uint64_t sequence);

  // Ends all waiting, since some batch will never come.
  void abandon();

  // The round's hashes as a staged table, if it had any.
  std::optional<TermFile> write(Staging& staging) const;

 private:
  struct FirstWord {
    std::size_t operator()(const Hash128& hash) const noexcept { return hash[0]; }
  };

  const std::vector<TermTable> committed_;
  const std::size_t max_hashes_;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::uint64_t turn_ = 0;
  bool abandoned_ = false;
  std::unordered_set<Hash128, FirstWord> seen_;
};

}  // namespace gpuidx
