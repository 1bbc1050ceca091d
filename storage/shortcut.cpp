#include "storage/shortcut.h"

#include <string>
#include <vector>

#include "storage/index_entries.h"
#include "storage/index_error.h"

namespace gpuidx {

std::filesystem::path shortcut_folder(const std::filesystem::path& index, std::uint64_t commit) {
  return index / (entry_name::kShortcut + std::to_string(commit));
}

std::unique_ptr<Database> open_shortcut(const std::filesystem::path& index, std::uint64_t commit) {
  const std::filesystem::path folder = shortcut_folder(index, commit);
  if (!Database::exists(folder)) return nullptr;
  try {
    auto database = std::make_unique<Database>(folder);
    return database->commit(commit, nullptr).cursor(Access::kLookUp).seek("") ? std::move(database)
                                                                              : nullptr;
  } catch (const IndexError&) {
    return nullptr;
  }
}

void make_shortcut(const Snapshot& index, Staging& staging) {
  const std::filesystem::path folder = shortcut_folder(index.folder(), index.commit().number);
  if (open_shortcut(index.folder(), index.commit().number)) return;
  if (index.segments().size() < kSegmentsThatRepayShortcut) return;
  remove_all(folder);
  const std::filesystem::path draft = staging.new_path();
  for (const std::uint64_t family : index.commit().families()) {
    std::vector<TableFile> files = index.commit_files(family);
    for (TableFile& file : files) file = staging.borrow(file);
    Database(draft, family).ingest({}, family, files);
  }
  rename(draft, folder);
}

void remove_old_shortcuts(const std::filesystem::path& index, std::uint64_t last,
                          const Marker& marker) {
  std::vector<std::filesystem::path> old;
  for (const auto& entry : std::filesystem::directory_iterator(index)) {
    const auto commit = number_in(entry.path().filename().native(), entry_name::kShortcut);
    if (commit && *commit < last && !marker.is_tier_pinned(*commit)) old.push_back(entry);
  }
  for (const std::filesystem::path& folder : old) remove_all(folder);
}

}  // namespace gpuidx
