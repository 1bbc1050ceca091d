#include "storage/index_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "storage/blob.h"
#include "storage/database.h"
#include "storage/index_entries.h"
#include "storage/index_error.h"
#include "storage/schema.h"
#include "storage/shortcut.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

bool make_folder(const fs::path& folder) {
  if (fs::exists(folder / entry_name::kMarker)) return false;
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw IndexError(fmt::format(
        "{}: it exists and is not a gpuidx index; name a new or empty folder", folder.string()));
  }
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (error) {
    throw IndexError(
        fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
  }
  return made;
}

MarkerState read_state(const Marker& marker) {
  const Marker::Gate gate = marker.share_gate();
  return marker.read();
}

// The file is not synced, so a power cut may leave it cut short; and a commit outdates it.
std::vector<InputRecord> read_planned(const fs::path& folder, const Commit& last) {
  std::ifstream file(folder / entry_name::kPlanned);
  try {
    auto inputs =
        decoded<std::vector<InputRecord>>(std::string(std::istreambuf_iterator(file), {}));
    std::erase_if(inputs, [&](const InputRecord& input) { return input.number < last.next_input; });
    return inputs;
  } catch (const MalformedData&) {
    return {};
  }
}

}  // namespace

void Addition::append(const Addition& other) {
  size += other.size;
  segments.append_range(other.segments);
  segment_files.append_range(other.segment_files);
  terms.append_range(other.terms);
  hashes.append_range(other.hashes);
}

void Addition::add(const StagedSegment& segment, const IndexSettings& settings) {
  size += segment.entry.size;
  if (segment.terms > 0) {
    const std::string prefix = segment_prefix(segment.entry.id).append(segment_key::kTerms);
    terms.push_back({segment.file.path, prefix, TermLayout::kSegment, segment.terms});
  }
  if (settings.counts_only) return;
  segments.push_back(segment.entry);
  segment_files.push_back(segment.file);
}

void Addition::borrow_segments(const Snapshot& source, std::uint64_t input_base, Staging& staging) {
  size += source.commit().size;
  const std::map<SegmentId, TableFile> files = source.segment_files();
  for (SegmentEntry segment : source.segments()) {
    if (!files.contains(segment.id)) throw MalformedData();
    segment.input_base += input_base;
    segment.first.input += input_base;
    segments.push_back(segment);
    segment_files.push_back(staging.borrow(files.at(segment.id)));
  }
}

IndexWriter::IndexWriter(const fs::path& folder)
    : folder_(folder),
      made_folder_(make_folder(folder)),
      made_marker_(!fs::exists(folder / entry_name::kMarker)),
      marker_(Marker::for_writing(folder)),
      first_state_(read_state(marker_)),
      staging_(folder),
      snapshot_(folder),
      commit_number_(snapshot_->commit().number),
      planned_(read_planned(folder, snapshot_->commit())) {
  staging_.clear();
}

IndexWriter::~IndexWriter() {
  if (!has_begun_) withdraw();
  try {
    staging_.remove();
  } catch (const fs::filesystem_error&) {
    // The next writer tries again.
  }
}

const Snapshot& IndexWriter::snapshot() {
  if (!snapshot_) snapshot_.emplace(folder_);
  return *snapshot_;
}

void IndexWriter::begin(std::span<const InputRecord> inputs) {
  has_begun_ = true;
  mark(true);
  if (!first_state_.building) marker_.sync();
  if (commit_number_ == 0) return;  // then there is nothing that could pass for complete
  const auto first_new =
      std::ranges::lower_bound(inputs, snapshot().commit().next_input, {}, &InputRecord::number);
  write_planned({first_new, inputs.end()});
}

// Readers may open it beside this, since it does nothing until the commit closes the gate again.
void IndexWriter::expect_commit() {
  if (Database::exists(folder_) || new_database_.valid()) return;
  has_committed_ = true;
  new_database_ = std::async(std::launch::async, [this] {
    const Marker::Gate gate = marker_.close_gate();
    return std::make_unique<Database>(folder_, 1);
  });
}

void IndexWriter::commit(const IndexSettings& settings, const Addition& addition, NewTier tier,
                         std::span<const InputRecord> inputs, std::uint64_t next_input) {
  Commit commit = snapshot().commit();
  ++commit.number;
  commit.settings = settings;
  commit.size += addition.size;
  commit.next_input = next_input;
  commit.unfinished_inputs = std::ranges::count(inputs, false, &InputRecord::finished);
  commit.tiers.resize(tier.older_kept);
  std::vector<TableFile> files = std::move(tier.terms.files);
  files.append_range(tier.hashes.files);
  if (!files.empty()) commit.tiers.push_back({commit.number, tier.terms.terms, tier.hashes.terms});
  files.push_back(write_records(commit, addition, tier.terms.leaders, inputs));
  snapshot_.reset();

  std::unique_ptr<Database> made = new_database_.valid() ? new_database_.get() : nullptr;
  {
    const Marker::Gate gate = marker_.close_gate();
    has_committed_ = true;  // even a failed ingestion may have reached the disk
    const auto database =
        made ? std::move(made) : std::make_unique<Database>(folder_, commit.number);
    database->ingest(addition.segment_files, commit.number, files);
    commit_number_ = commit.number;
    marker_.write({commit_number_, true});
    const std::set<std::uint64_t> needed = commit.families();
    for (const std::uint64_t number : database->commits()) {
      if (!needed.contains(number) && !marker_.is_tier_pinned(number)) database->drop(number);
    }
    remove_old_shortcuts(folder_, commit_number_, marker_);
  }
  staging_.clear();
}

void IndexWriter::end() {
  write_planned({});
  if (segment_count_.value_or(kSegmentsThatRepayShortcut) >= kSegmentsThatRepayShortcut) {
    make_shortcut(snapshot(), staging_);
  }
  staging_.remove();
  mark(false);
  marker_.sync();
}

void IndexWriter::withdraw() noexcept {
  if (has_committed_) return;
  try {
    if (has_begun_) write_planned(planned_);
    staging_.remove();
    if (has_begun_) mark(first_state_.building);
    if (made_marker_) fs::remove(folder_ / entry_name::kMarker);
    if (made_folder_) fs::remove(folder_);
  } catch (const std::exception&) {
    // The index then still says that it is incomplete, and the caller has an error of its own.
  }
}

TableFile IndexWriter::write_records(Commit& commit, const Addition& addition,
                                     const Leaders& leaders, std::span<const InputRecord> inputs) {
  std::vector<SegmentEntry> segments = snapshot().segments();
  segments.append_range(addition.segments);
  segment_count_ = segments.size();
  const std::string input_list = encoded(inputs);
  const std::string segment_list = encoded(segments);
  commit.input_list_bytes = input_list.size();
  commit.segment_list_bytes = segment_list.size();

  TableWriter out(staging_.new_path());
  out.add(commit_key::kCommit, encoded(commit));
  write_blob(out, commit_key::kInputs, input_list);
  out.add(commit_key::kLeaders, encoded(leaders));
  write_blob(out, commit_key::kSegments, segment_list);
  return out.finish();
}

void IndexWriter::write_planned(std::span<const InputRecord> inputs) {
  if (inputs.empty()) {
    fs::remove(folder_ / entry_name::kPlanned);
    return;
  }
  const std::string path = staging_.new_path();
  if (!(std::ofstream(path) << encoded(inputs) << std::flush)) {
    throw IndexError(
        fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
  }
  fs::rename(path, folder_ / entry_name::kPlanned);
}

void IndexWriter::mark(bool building) const {
  const Marker::Gate gate = marker_.close_gate();
  marker_.write({commit_number_, building});
}

}  // namespace gpuidx
