// What the commands that read documents share: their options, progress and account.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/read_options.h"
#include "storage/input_record.h"
#include "tools/cli/arguments.h"
#include "tools/cli/progress_bar.h"

namespace gpuidx::cli {

// INPUT... and --files-from.
class InputArguments {
 public:
  void add_to(Arguments& arguments);

  // Throws UsageError if neither was given; `command` is for the message.
  std::vector<std::string> paths(std::string_view command) const;

  // The same, but refuses an `output` that is the list of paths.
  std::vector<std::string> paths(std::string_view command, const std::string& output) const;

 private:
  std::vector<std::string> named_;
  std::string files_from_;
};

// --format, and add_read_details().
void add_reading(Arguments& arguments, ReadOptions& read);

// The fields, --encoding and --lang.
void add_read_details(Arguments& arguments, ReadOptions& read);

void add_on_error(Arguments& arguments, bool& fail_on_damage);

void show_reading(ProgressBar& bar, std::uint64_t stored_bytes, std::uint64_t total_bytes,
                  std::uint64_t documents);

// An `on_progress` for a build or a pass.
inline auto reading_progress(ProgressBar& bar) {
  return [&bar](const auto& done) {
    show_reading(bar, done.stored_bytes, done.total_bytes, done.documents);
  };
}

// The records skipped and the faults repaired, if any.
void tell_account(const InputAccount& account);

// Names the files that lost text, and gives the status to exit with. `index`, if there is one,
// lists those that are too many to name.
ExitStatus tell_damage(std::span<const InputRecord> damaged, const std::string& index = {});

}  // namespace gpuidx::cli
