#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

namespace gpuidx {

// The folder INDEX/staging, where the writer makes files before it commits them. It starts empty,
// whatever a killed writer left, and is gone afterwards.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& index) : folder_(index / "staging") {
    std::filesystem::remove_all(folder_);
  }

  ~Staging() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  // Any thread may call it.
  std::string new_path() {
    std::filesystem::create_directory(folder_);
    return folder_ / (std::to_string(count_++) + ".sst");
  }

  void clear() const { std::filesystem::remove_all(folder_); }

 private:
  std::filesystem::path folder_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace gpuidx
