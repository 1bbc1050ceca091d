#pragma once

#include <span>
#include <string>

namespace gpuidx {

class Snapshot;

// Throws UsageError if writing `output` would replace a file that is read, under any of its names.
// An input is a file, a folder of them, "-", or empty for none.
void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs);

inline void refuse_to_overwrite(const std::string& output, const std::string& input) {
  refuse_to_overwrite(output, std::span(&input, 1));
}

// Likewise for the index's own files.
void refuse_to_overwrite(const std::string& output, const Snapshot& index);

// Whether two outputs, which need not exist yet, would be the same file.
bool is_same_output(const std::string& first, const std::string& second);

}  // namespace gpuidx
