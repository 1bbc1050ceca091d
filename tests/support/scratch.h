#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpuidx::test {

// A folder for one test, gone afterwards.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name = "") const { return folder_ / name; }

  // Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

std::string read_file(const std::filesystem::path& path);

}  // namespace gpuidx::test
