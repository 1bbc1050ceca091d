#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/export.h"
#include "engine/input/read_options.h"
#include "engine/job/analyzer_options.h"
#include "engine/job/resources.h"
#include "storage/commit.h"
#include "storage/input_record.h"

namespace gpuidx {

class DocumentFeed;

struct BuildProgress {
  std::uint64_t stored_bytes = 0;  // read from the files, as they are on disk
  std::uint64_t total_bytes = 0;   // 0 if a pipe is among the inputs
  std::uint64_t documents = 0;
};

// Part `part`, from 0, of `parts`: every `parts`-th file.
struct Shard {
  std::uint64_t part = 0;
  std::uint64_t parts = 1;
};

struct BuildOptions {
  std::vector<std::string> inputs;  // files, folders, or "-"
  DocumentFeed* feed = nullptr;     // one more input, treated as a pipe is; see build_from()
  std::string index;
  ReadOptions read;
  AnalyzerOptions analyzer;
  bool counts_only = false;
  bool dedup = false;
  bool fail_on_damage = false;
  Shard shard;
  Resources resources;
  std::optional<double> commit_seconds;  // by default 30, or more where commits are slow
  // Called about ten times a second, from any thread but one at a time. If it throws, the build
  // stops at its last commit.
  std::function<void(const BuildProgress&)> on_progress;
};

struct BuildSummary {
  std::string device;
  std::string device_warning;  // why a GPU that was found went unused, if that is a surprise
  unsigned ranks = 0;
  unsigned threads = 0;       // of all the ranks
  double serial_seconds = 0;  // spent planning and committing, which one thread of one rank does
  CorpusSize added;
  CorpusSize total;
  std::uint64_t files = 0;              // named, in this shard
  std::uint64_t files_held = 0;         // of those, the ones that were already indexed
  InputAccount account;                 // of all the named files, including earlier work on them
  std::vector<InputRecord> damaged;     // those of them that lost text
  std::vector<std::string> unfinished;  // what an interrupted build named and this one did not
};

// Adds to the index whatever it lacks of the inputs, and makes it if need be. After an exception
// the index is at its last commit. In a cluster every rank calls it, and only the first one's
// inputs and analyzer options count.
GPUIDX_API BuildSummary build(const BuildOptions& options);

}  // namespace gpuidx
