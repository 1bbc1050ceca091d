#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/build/build.h"
#include "engine/build/messages.h"
#include "engine/input/input_list.h"
#include "storage/index_writer.h"

namespace gpuidx {

// The part of a build that only the first rank does: it holds the index's lock, decides what is to
// be read, and commits.
class Ledger {
 public:
  explicit Ledger(const BuildOptions& options);

  // Throws FileError if the index cannot take these inputs with these options.
  BuildOrder make_order();

  void begin(const BuildOrder& order);
  const Snapshot& snapshot() { return writer_.snapshot(); }

  // Before the round's terms are summed.
  void expect(const Addition& addition) {
    if (addition.size.documents > 0) writer_.expect_commit();
  }

  // Commits a round, unless there is nothing to be gained by it. The plan says how far it came.
  void record(const BuildOrder& order, const Addition& addition, NewTier tier);

  // After a refusal, makes the index no less complete than it was.
  void withdraw() { writer_.withdraw(); }

 private:
  void refuse_if_no_documents(const InputPlan& plan) const;

  const BuildOptions& options_;
  std::vector<InputFile> files_;
  IndexWriter writer_;
  bool was_complete_;
  bool has_added_ = false;
};

}  // namespace gpuidx
