#include "engine/input/input_list.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <unordered_set>
#include <utility>

#include "engine/error.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

std::string canonical_or_absolute(const std::string& name) {
  std::error_code error;
  const fs::path path = fs::canonical(name, error);
  return error ? fs::absolute(name).lexically_normal().string() : path.string();
}

std::string join(const std::string& folder, const std::string& entry) {
  return folder.ends_with('/') ? folder + entry : folder + '/' + entry;
}

class InputLister {
 public:
  explicit InputLister(const std::string& index) {
    if (!index.empty()) seen_.insert(canonical_or_absolute(index));
  }

  void add_named(const std::string& name) {
    if (name == "-") return add({.name = name, .path = name, .is_stream = true});
    struct stat status{};
    if (stat(name.c_str(), &status) != 0 && errno != EACCES) {
      throw FileError(fmt::format("{}: {}", name, std::generic_category().message(errno)));
    }
    add_entry(name, canonical_or_absolute(name), status);
  }

  std::vector<InputFile> take() { return std::move(files_); }

 private:
  void add(InputFile file) {
    if (seen_.insert(file.path).second) files_.push_back(std::move(file));
  }

  // What cannot be examined is listed too, so that reading it reports the loss.
  void add_entry(const std::string& name, const std::string& path, const struct stat& status) {
    if (S_ISDIR(status.st_mode)) return add_folder(name, path);
    const bool is_file = S_ISREG(status.st_mode);
    add({name, path, is_file ? static_cast<std::uint64_t>(status.st_size) : 0,
         status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
         !is_file && status.st_mode != 0});
  }

  void add_folder(const std::string& name, const std::string& path) {
    if (!seen_.insert(path).second) return;
    std::vector<std::pair<std::string, bool>> entries;
    std::error_code error;
    for (fs::directory_iterator it(path, error), end; !error && it != end; it.increment(error)) {
      std::error_code ignored;
      entries.emplace_back(it->path().filename().string(), it->is_symlink(ignored));
    }
    if (error) files_.push_back({.name = name, .path = path});
    std::ranges::sort(entries);
    for (const auto& [entry, is_link] : entries) {
      const std::string entry_path = join(path, entry);
      struct stat status{};
      const bool known = stat(entry_path.c_str(), &status) == 0;
      // A pipe or a device is read only if it is named: opening one may wait for ever.
      if (known && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) continue;
      if (S_ISDIR(status.st_mode) && entry == ".git") continue;
      add_entry(join(name, entry), is_link ? canonical_or_absolute(entry_path) : entry_path,
                status);
    }
  }

  std::vector<InputFile> files_;
  std::unordered_set<std::string> seen_;  // canonical paths
};

}  // namespace

std::vector<InputFile> list_inputs(std::span<const std::string> names, const std::string& index) {
  InputLister lister(index);
  for (const std::string& name : names) lister.add_named(name);
  return lister.take();
}

}  // namespace gpuidx
