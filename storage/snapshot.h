#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "storage/commit.h"
#include "storage/input_record.h"
#include "storage/leaders.h"
#include "storage/table.h"
#include "storage/term_table.h"

namespace gpuidx {

class Database;

// An index as of its latest commit when this was made. Later commits change nothing here, and any
// thread may use it. It writes nothing. Everything throws IndexError for damage.
class Snapshot {
 public:
  explicit Snapshot(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  const Commit& commit() const { return commit_; }

  // False while a build is under way, and after one that was interrupted.
  bool complete() const { return !building_ && commit_.unfinished_inputs == 0; }

  // By number.
  std::vector<InputRecord> inputs() const;
  std::vector<SegmentEntry> segments() const;

  // The table needs a commit.
  Table segment_table() const;
  std::map<SegmentId, TableFile> segment_files() const;

  // One for each of commit().tiers.
  std::vector<TermTable> totals() const;
  std::vector<TermTable> text_hashes() const;
  std::vector<Leaders> leaders() const;

  // The files of the segments and the tiers.
  std::vector<TableFile> files() const;
  std::vector<TableFile> commit_files(std::uint64_t number) const;

 private:
  struct Open;

  const Database& database() const;
  const Database& commit_database() const;
  std::vector<TermTable> tier_tables(std::string_view key, std::uint64_t Tier::* size) const;
  Table commit_table(std::uint64_t number) const;

  std::filesystem::path folder_;
  std::shared_ptr<Open> open_;
  Commit commit_;
  bool building_;
};

}  // namespace gpuidx
