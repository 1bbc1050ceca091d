#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <random>
#include <string>

namespace gpuidx {

// The folder INDEX/staging, where files are made before they are committed. Any number of processes
// may make files there, and the index's writer clears it.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& index) : folder_(index / "staging") {
    std::random_device random;
    next_name_ = std::uint64_t{random()} << 32 | random();
  }

  // Any thread may call it.
  std::string new_path() {
    std::filesystem::create_directory(folder_);
    return folder_ / (std::to_string(next_name_++) + ".sst");
  }

  void clear() const { std::filesystem::remove_all(folder_); }

 private:
  std::filesystem::path folder_;
  // It starts at random, so that names differ even from those of a rank that outlived its job.
  std::atomic<std::uint64_t> next_name_;
};

}  // namespace gpuidx
