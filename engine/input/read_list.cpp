#include "engine/input/read_list.h"

#include <fmt/core.h>

#include "engine/error.h"
#include "engine/input/decoded_file.h"
#include "engine/input/lines.h"
#include "engine/input/source.h"

namespace gpuidx {
namespace {

constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

}  // namespace

void for_each_listed(const std::string& path, const ListVisitor& visit) {
  DecodedFile file(path);
  std::string line;
  std::uint64_t number = 1;
  const auto finish_line = [&] {
    // Lists that were joined have a mark at the start of each.
    visit(without_prefix(line, kUtf8Mark), number++);
    line.clear();
  };
  bool after_cr = false;
  while (file.fill(1)) {
    std::string_view rest = file.bytes();
    file.drop(rest.size());
    if (rest.contains('\0')) {
      throw FileError(
          fmt::format("{}: has NUL bytes; save the list as UTF-8, an entry a line", path));
    }
    if (after_cr) rest = without_prefix(rest, "\n");
    after_cr = rest.ends_with('\r');
    while (!rest.empty()) {
      const std::string_view piece = rest.substr(0, find_line_end(rest));
      if (line.append(piece).size() > kMaxLineBytes) {
        throw FileError(
            fmt::format("{}: line {} is over 1 MiB; put an entry a line", path, number));
      }
      rest.remove_prefix(piece.size());
      if (!rest.empty()) finish_line();
      rest.remove_prefix(line_end_size(rest));
    }
  }
  if (!line.empty()) finish_line();
}

std::vector<std::string> read_list(const std::string& path) {
  std::vector<std::string> lines;
  std::uint64_t bytes = 0;
  for_each_listed(path, [&](std::string_view line, std::uint64_t /*number*/) {
    bytes += line.size() + 1;
    if (bytes > kMaxRecordBytes) {
      throw FileError(
          fmt::format("{}: a list may have at most {} MiB", path, kMaxRecordBytes >> 20));
    }
    lines.emplace_back(line);
  });
  return lines;
}

}  // namespace gpuidx
