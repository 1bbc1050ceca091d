#include "engine/job/overwrite.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/error.h"
#include "engine/input/input_list.h"
#include "storage/index_entries.h"
#include "storage/snapshot.h"

namespace gpuidx {
namespace {

namespace fs = std::filesystem;

bool replaces_file(const std::string& output) {
  std::error_code ignored;  // whoever opens the file will say what is wrong with it
  return output != "-" && fs::is_regular_file(output, ignored);
}

fs::path place_of_output(const std::string& output) {
  return fs::weakly_canonical(fs::absolute(output));
}

[[noreturn]] void refuse_output(const std::string& output) {
  throw UsageError(
      fmt::format("{}: is also an input, which would be lost; write elsewhere", output));
}

}  // namespace

void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs) {
  if (!replaces_file(output)) return;
  for (const std::string& input : inputs) {
    if (input.empty()) continue;
    for (const InputFile& file : list_inputs(std::span(&input, 1), "")) {
      std::error_code ignored;
      const std::string path = file.path == "-" ? "/dev/stdin" : file.path;
      if (fs::equivalent(path, output, ignored)) refuse_output(output);
    }
  }
}

// Listing a large index would take longer than a query.
void refuse_to_overwrite(const std::string& output, const Snapshot& index) {
  if (!replaces_file(output)) return;
  const fs::path within = place_of_output(output).lexically_relative(fs::canonical(index.folder()));
  if (!within.empty() && is_index_entry(within.begin()->native())) refuse_output(output);
}

bool is_same_output(const std::string& first, const std::string& second) {
  return place_of_output(first) == place_of_output(second);
}

}  // namespace gpuidx
