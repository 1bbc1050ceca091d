#include "storage/snapshot.h"

#include <fmt/format.h>

#include <optional>

#include "storage/blob.h"
#include "storage/database.h"
#include "storage/index_error.h"
#include "storage/marker.h"
#include "storage/schema.h"

namespace gpuidx {

struct Snapshot::Open {
  explicit Open(const std::filesystem::path& folder) : marker(Marker::for_reading(folder)) {}

  Marker marker;
  std::optional<Database> database;
};

Snapshot::Snapshot(const std::filesystem::path& folder)
    : folder_(folder), open_(std::make_shared<Open>(folder)) {
  const Marker::Gate gate = open_->marker.share_gate();
  const MarkerState marked = open_->marker.read();
  building_ = marked.building;
  if (Database::exists(folder)) {
    // A writer that was killed may have left an empty family after the last commit's.
    for (const std::uint64_t number : open_->database.emplace(folder).commits()) {
      TableCursor records = commit_table(number).cursor(Access::kLookUp);
      if (!records.seek("")) continue;
      commit_ = decoded<Commit>(records.get(commit_key::kCommit));
      break;
    }
  }
  if (commit_.number < marked.commit) {
    throw IndexError(fmt::format(
        "{}: the index is damaged; restore it or build it again (its MANIFEST lacks commit {})",
        folder.string(), marked.commit));
  }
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

Table Snapshot::segment_table() const { return open_->database.value().segments(open_); }

std::map<SegmentId, TableFile> Snapshot::segment_files() const {
  if (commit_.number == 0) return {};
  return open_->database.value().segment_files();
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
  return open_->database.value().files(commit_.families());
}

std::vector<TermTable> Snapshot::tier_tables(std::string_view key,
                                             std::uint64_t Tier::*size) const {
  std::vector<TermTable> tables;
  tables.reserve(commit_.tiers.size());
  for (const Tier& tier : commit_.tiers) {
    tables.push_back({commit_table(tier.commit).within(key), TermLayout::kTotals, tier.*size});
  }
  return tables;
}

Table Snapshot::commit_table(std::uint64_t number) const {
  return open_->database.value().commit(number, open_);
}

}  // namespace gpuidx
