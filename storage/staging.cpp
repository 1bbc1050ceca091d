#include "storage/staging.h"

#include <unistd.h>

#include <random>
#include <vector>

#include "storage/index_entries.h"

namespace gpuidx {

namespace fs = std::filesystem;

Staging::Staging(const fs::path& index) : folder_(index / entry_name::kStaging) {
  std::random_device random;
  next_name_ = std::uint64_t{random()} << 32 | random();
}

std::string Staging::new_path() {
  fs::create_directory(folder_);
  return folder_ / (std::to_string(next_name_++) + ".sst");
}

void Staging::clear() const {
  fs::create_directory(folder_);
  const std::vector<fs::path> entries(fs::directory_iterator(folder_), {});
  for (const fs::path& entry : entries) fs::remove_all(entry);
}

// Ingestion opens a file for writing to sync it, so a link will do only to one that allows that.
TableFile Staging::borrow(const TableFile& file) {
  TableFile staged{new_path(), file.checksum};
  if (access(file.path.c_str(), W_OK) != 0 || link(file.path.c_str(), staged.path.c_str()) != 0) {
    fs::copy_file(file.path, staged.path);
    fs::permissions(staged.path, fs::perms::owner_write, fs::perm_options::add);
  }
  return staged;
}

}  // namespace gpuidx
