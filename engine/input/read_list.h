#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

// The lines of a file that may be compressed, or of "-", without line ends or a byte order mark.
// For lists of paths, stop words and queries. Throws FileError.
std::vector<std::string> read_list(const std::string& path);

// The same for a list of any size. Lines are numbered from 1.
using ListVisitor = std::function<void(std::string_view line, std::uint64_t number)>;
void for_each_listed(const std::string& path, const ListVisitor& visit);

}  // namespace gpuidx
