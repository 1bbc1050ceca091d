#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/build/build.h"
#include "engine/input/input_list.h"
#include "storage/index_writer.h"
#include "storage/input_record.h"

namespace gpuidx {

// The index's inputs together with a build's, each numbered before any is read.
struct InputPlan {
  std::vector<InputRecord> records;  // by number
  std::vector<std::size_t> named;    // the places in `records` of this build's inputs
  std::vector<std::size_t> to_read;  // those of them that may hold more, in order
  std::uint64_t next_input = 0;

  // `read_flags` stands for the reading options. Throws FileError for a file that the index holds
  // under other ones.
  static InputPlan make(IndexWriter& index, std::span<const InputFile> files, Shard shard,
                        const std::string& read_flags);

  // Unknown if there is a pipe.
  std::optional<std::uint64_t> bytes_to_read() const;

  bool is_done() const;

  // What the records tell of a build: its files, their account and their damage.
  BuildSummary summary() const;
};

}  // namespace gpuidx
