#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpuidx {

struct InputFile {
  std::string name;  // as the user would write it
  std::string path;  // canonical; "-" for standard input
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // nanoseconds since 1970
  bool is_stream = false;     // standard input or a pipe: it can be read only once
};

// The files that `names` mean, each once, with folders walked in sorted order. Leaves out the
// folder `index`. Throws FileError for a name that does not exist.
std::vector<InputFile> list_inputs(std::span<const std::string> names, const std::string& index);

}  // namespace gpuidx
