#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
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

// The lines of a file that may be compressed, or of "-", without line ends or a byte order mark.
// For lists of paths, stop words and queries. Throws FileError.
std::vector<std::string> read_list(const std::string& path);

// The same for a list of any size. Lines are numbered from 1.
using ListVisitor = std::function<void(std::string_view line, std::uint64_t number)>;
void for_each_listed(const std::string& path, const ListVisitor& visit);

}  // namespace gpuidx
