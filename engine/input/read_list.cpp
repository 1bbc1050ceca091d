#include <fmt/core.h>

#include <memory>

#include "engine/error.h"
#include "engine/input/charset.h"
#include "engine/input/decompress.h"
#include "engine/input/input_list.h"
#include "engine/input/lines.h"
#include "engine/input/source.h"

namespace gpuidx {
namespace {

void read_all(const std::string& path, ByteStream& stream, Buffer& out) {
  constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
  for (std::size_t added = kBlockBytes; added == kBlockBytes;) {
    const std::size_t size = out.size();
    if (size > kMaxRecordBytes) {
      throw FileError(
          fmt::format("{}: a list may have at most {} MiB", path, kMaxRecordBytes >> 20));
    }
    out.resize(size + kBlockBytes);
    added = stream.read({out.data() + size, kBlockBytes});
    out.resize(size + added);
  }
  if (stream.fault() != nullptr) {
    throw FileError(fmt::format("{}: {}", path, stream.fault()->message));
  }
}

}  // namespace

std::vector<std::string> read_list(const std::string& path) {
  FileStream file(path);
  PeekStream stored(file);
  Buffer bytes;
  if (const std::optional<Compression> compression = compression_of(stored.head())) {
    read_all(path, *decompress(stored, *compression, ReadLimits().window_bytes), bytes);
  } else {
    read_all(path, stored, bytes);
  }
  if (const std::string_view charset = marked_charset(bytes.view()); is_wide(charset)) {
    Buffer converted;
    convert_to_utf8(charset, bytes.view(), converted);
    bytes.swap(converted);
  }
  if (bytes.view().find('\0') != kNowhere) {
    throw FileError(
        fmt::format("{}: has NUL bytes; save the list as UTF-8, an entry a line", path));
  }

  std::vector<std::string> lines;
  for (std::string_view rest = without_prefix(bytes.view(), kUtf8Mark); !rest.empty();) {
    rest.remove_prefix(lines.emplace_back(rest.substr(0, find_line_end(rest))).size());
    rest.remove_prefix(line_end_size(rest));
  }
  return lines;
}

}  // namespace gpuidx
