#include "engine/overwrite.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/error.h"
#include "engine/input/input_list.h"

namespace gpuidx {

void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs) {
  std::error_code ignored;  // whoever opens the file will say what is wrong with it
  if (output == "-" || !std::filesystem::is_regular_file(output, ignored)) return;
  for (const std::string& input : inputs) {
    if (input.empty()) continue;
    for (const InputFile& file : list_inputs(std::span(&input, 1), "")) {
      const std::string path = file.path == "-" ? "/dev/stdin" : file.path;
      if (!std::filesystem::equivalent(path, output, ignored)) continue;
      throw UsageError(
          fmt::format("{}: is also an input, which would be lost; write elsewhere", output));
    }
  }
}

}  // namespace gpuidx
