// RocksDB's opening takes about 10 µs for each file, though most questions need no segment. So a
// finished index of many segments has a *shortcut*: a second database, in its folder `totals-N`,
// with links to the files of commit N and its tiers, and nothing else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "storage/database.h"
#include "storage/marker.h"
#include "storage/snapshot.h"
#include "storage/staging.h"

namespace gpuidx {

inline constexpr std::size_t kSegmentsThatRepayShortcut = 500;

std::filesystem::path shortcut_folder(const std::filesystem::path& index, std::uint64_t commit);

// Null unless the commit has a shortcut that opens. The index is whole without it.
std::unique_ptr<Database> open_shortcut(const std::filesystem::path& index, std::uint64_t commit);

// Makes one for the snapshot's commit, unless it has one or does not need one. It appears whole or
// not at all.
void make_shortcut(const Snapshot& index, Staging& staging);

// Removes those of commits before `last`, unless a reader may be using them. It needs the gate.
void remove_old_shortcuts(const std::filesystem::path& index, std::uint64_t last,
                          const Marker& marker);

}  // namespace gpuidx
