#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

#include "storage/table.h"

namespace gpuidx {

// The folder INDEX/staging, where files are made before they are committed. Any number of processes
// may make files there, and the index's writer clears it.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& index);

  // Any thread may call it.
  std::string new_path();

  // Stages a database's file: as a link where it can be, and otherwise as a copy.
  TableFile borrow(const TableFile& file);

  // Leaves the folder there and empty: a network file system may remember for a while that it was
  // missing, and then miss the files that another machine makes in it.
  void clear() const;
  void remove() const { std::filesystem::remove_all(folder_); }

 private:
  std::filesystem::path folder_;
  // It starts at random, so that names differ even from those of a rank that outlived its job.
  std::atomic<std::uint64_t> next_name_;
};

}  // namespace gpuidx
