#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "storage/commit.h"
#include "storage/input_record.h"
#include "storage/marker.h"
#include "storage/segment_writer.h"
#include "storage/snapshot.h"
#include "storage/staging.h"
#include "storage/term_merge.h"
#include "storage/term_table.h"

namespace gpuidx {

// What one commit adds. Its files are in the writer's staging folder.
struct Addition {
  CorpusSize size;
  std::vector<SegmentEntry> segments;
  std::vector<TableFile> segment_files;
  std::vector<TermFile> terms;   // they sum to what `segments` hold
  std::vector<TermFile> hashes;  // of the documents' texts, in an index that deduplicates

  void append(const Addition& other);

  // An index of counts only takes just the segment's terms.
  void add(const StagedSegment& segment, const IndexSettings& settings);

  // Takes another index's segments, with `input_base` added to their input numbers, but not its
  // totals. Its files are linked where they can be, and otherwise copied.
  void borrow_segments(const Snapshot& source, std::uint64_t input_base, Staging& staging);
};

// A commit's tier of the totals. It holds the commit's own terms, and those of the index's tiers
// but for the first `older_kept`.
struct NewTier {
  std::size_t older_kept = 0;
  MergedFiles terms{};
  MergedFiles hashes{};
};

// The one writer of an index. Whenever it dies, the index stays at its last commit.
class IndexWriter {
 public:
  // `folder` is an index, is empty or is not there yet; anything else is an IndexError. A writer
  // that never begins leaves it as it was.
  explicit IndexWriter(const std::filesystem::path& folder);

  ~IndexWriter();

  // The last commit. Nothing taken from it may outlive the next one, or a tier would be left over.
  const Snapshot& snapshot();
  Staging& staging() { return staging_; }

  // The new inputs of builds that died before their first commit, by number.
  const std::vector<InputRecord>& planned() const { return planned_; }

  // From here until end(), the index says that it is incomplete. Until the next commit it also
  // remembers which of `inputs`, its whole list, are new to it.
  void begin(std::span<const InputRecord> inputs = {});

  // Says that a commit will follow. A new index's database takes a dozen syncs to make, which then
  // go on meanwhile.
  void expect_commit();

  // `inputs` is the index's whole list, by number.
  void commit(const IndexSettings& settings, const Addition& addition, NewTier tier,
              std::span<const InputRecord> inputs, std::uint64_t next_input);

  void end();

  // Undoes begin(), and the making of the index, unless there has been a commit since.
  void withdraw() noexcept;

 private:
  TableFile write_records(Commit& commit, const Addition& addition, const Leaders& leaders,
                          std::span<const InputRecord> inputs);
  void mark(bool building) const;
  void write_planned(std::span<const InputRecord> inputs);

  std::filesystem::path folder_;
  bool made_folder_;
  bool made_marker_;
  Marker marker_;
  MarkerState first_state_;
  Staging staging_;
  std::optional<Snapshot> snapshot_;
  std::uint64_t commit_number_;
  std::vector<InputRecord> planned_;
  std::optional<std::size_t> segment_count_;  // once it has committed; it spares end() an opening
  std::future<std::unique_ptr<Database>> new_database_;
  bool has_begun_ = false;
  bool has_committed_ = false;
};

}  // namespace gpuidx
