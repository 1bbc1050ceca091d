#include "storage/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <mutex>
#include <optional>

#include "storage/blob.h"
#include "storage/database.h"
#include "storage/index_error.h"
#include "storage/marker.h"
#include "storage/schema.h"
#include "storage/shortcut.h"

namespace gpuidx {

namespace {

[[noreturn]] void throw_lacking(const std::filesystem::path& folder, std::uint64_t commit) {
  throw IndexError(fmt::format(
      "{}: the index is damaged; restore it or build it again (its MANIFEST lacks commit {})",
      folder.string(), commit));
}

}  // namespace

struct Snapshot::Open {
  explicit Open(const std::filesystem::path& folder) : marker(Marker::for_reading(folder)) {}

  Marker marker;
  std::unique_ptr<Database> shortcut;
  std::mutex
      mutex;  // guards the opening of the next, which waits for a need if there is a shortcut
  std::optional<Database> database;
};

Snapshot::Snapshot(const std::filesystem::path& folder)
    : folder_(folder), open_(std::make_shared<Open>(folder)) {
  const Marker::Gate gate = open_->marker.share_gate();
  const MarkerState marked = open_->marker.read();
  building_ = marked.building;
  // Only while a writer is at work, or after it was killed, can the marker lag behind the database.
  if (!building_) open_->shortcut = open_shortcut(folder, marked.commit);
  if (!open_->shortcut && Database::exists(folder)) open_->database.emplace(folder);
  if (open_->shortcut || open_->database) {
    // A writer that was killed may have left an empty family after the last commit's.
    for (const std::uint64_t number : commit_database().commits()) {
      TableCursor records = commit_table(number).cursor(Access::kLookUp);
      if (!records.seek("")) continue;
      commit_ = decoded<Commit>(records.get(commit_key::kCommit));
      break;
    }
  }
  if (commit_.number < marked.commit) throw_lacking(folder, marked.commit);
  for (const std::uint64_t number : commit_.families()) open_->marker.pin_tier(number);
}

std::vector<InputRecord> Snapshot::inputs() const {
  if (commit_.number == 0) return {};
  return read_record<std::vector<InputRecord>>(
      commit_table(commit_.number).within(commit_key::kInputs), commit_.input_list_bytes);
}

std::vector<SegmentEntry> Snapshot::segments() const {
  if (commit_.number == 0) return {};
  return read_record<std::vector<SegmentEntry>>(
      commit_table(commit_.number).within(commit_key::kSegments), commit_.segment_list_bytes);
}

Table Snapshot::segment_table() const { return database().segments(open_); }

std::map<SegmentId, TableFile> Snapshot::segment_files() const {
  if (commit_.number == 0) return {};
  return database().segment_files();
}

std::vector<TermTable> Snapshot::totals() const {
  return tier_tables(commit_key::kTerms, &Tier::terms);
}

std::vector<TermTable> Snapshot::text_hashes() const {
  return tier_tables(commit_key::kHashes, &Tier::hashes);
}

std::vector<Leaders> Snapshot::leaders() const {
  std::vector<Leaders> leaders;
  for (const Tier& tier : commit_.tiers) {
    TableCursor records = commit_table(tier.commit).cursor(Access::kLookUp);
    leaders.push_back(decoded<Leaders>(records.get(commit_key::kLeaders)));
  }
  return leaders;
}

std::vector<TableFile> Snapshot::files() const {
  if (commit_.number == 0) return {};
  std::set<std::uint64_t> families = commit_.families();
  families.insert(0);
  std::vector<TableFile> files = database().files(families);
  if (open_->shortcut) {
    std::ranges::move(open_->shortcut->files(families), std::back_inserter(files));
  }
  return files;
}

std::vector<TableFile> Snapshot::commit_files(std::uint64_t number) const {
  return commit_database().files({number});
}

// It may have gained commits by now, but no segment and no pinned tier ever leaves it.
const Database& Snapshot::database() const {
  const std::lock_guard lock(open_->mutex);
  if (open_->database) return *open_->database;
  const Marker::Gate gate = open_->marker.share_gate();
  if (std::ranges::count(open_->database.emplace(folder_).commits(), commit_.number) == 0) {
    open_->database.reset();
    throw_lacking(folder_, commit_.number);
  }
  return *open_->database;
}

const Database& Snapshot::commit_database() const {
  return open_->shortcut ? *open_->shortcut : open_->database.value();
}

std::vector<TermTable> Snapshot::tier_tables(std::string_view key,
                                             std::uint64_t Tier::* size) const {
  std::vector<TermTable> tables;
  tables.reserve(commit_.tiers.size());
  for (const Tier& tier : commit_.tiers) {
    tables.push_back({commit_table(tier.commit).within(key), TermLayout::kTotals, tier.*size});
  }
  return tables;
}

Table Snapshot::commit_table(std::uint64_t number) const {
  return commit_database().commit(number, open_);
}

}  // namespace gpuidx
