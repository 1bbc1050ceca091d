#include "engine/train/spool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "engine/error.h"
#include "engine/unnamed_file.h"

namespace gpuidx {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  std::error_code unreadable;
  return path == "-" || (fs::exists(path, unreadable) && !fs::is_regular_file(path));
}

fs::path temporary_folder(const std::string& chosen, const std::string& output) {
  std::error_code unreadable;
  if (!chosen.empty()) {
    if (!fs::is_directory(chosen, unreadable)) throw FileError(chosen + ": no such folder");
    return chosen;
  }
  if (is_stream(output)) return fs::temp_directory_path();
  return fs::weakly_canonical(fs::absolute(output), unreadable).parent_path();
}

Spool::Spool(fs::path folder, std::uint64_t memory) : folder_(std::move(folder)), limit_(memory) {}

Spool::~Spool() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Spool::append(std::span<const std::byte> bytes) {
  if (descriptor_ < 0 && size_ + bytes.size() > limit_) move_to_file();
  if (descriptor_ < 0) {
    std::ranges::copy(bytes, memory_.reserve(size_ + bytes.size()) + size_);
  } else if (!write_fully(descriptor_, bytes)) {
    fail();
  }
  size_ += bytes.size();
}

void Spool::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (descriptor_ < 0) {
    std::copy_n(memory_.data() + offset, bytes.size(), bytes.data());
    return;
  }
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got == 0) errno = EIO;
    if (got <= 0 && errno != EINTR) fail();
    if (got <= 0) continue;
    bytes = bytes.subspan(got);
    offset += got;
  }
}

void Spool::copy_to(const ByteSink& out, std::uint64_t first, std::uint64_t end) const {
  constexpr std::uint64_t kPieceBytes = std::uint64_t{256} << 10;
  std::vector<char> buffer;
  for (; first < end; first += kPieceBytes) {
    const std::span<const char> piece = view(first, std::min(kPieceBytes, end - first), buffer);
    out({piece.data(), piece.size()});
  }
}

void Spool::move_to_file() {
  const fs::path name = unique_name(folder_ / "gpuidx");
  const NewFile file = open_unnamed(name, 0600);
  descriptor_ = file.descriptor;
  if (descriptor_ < 0 || (file.is_named && unlink(name.c_str()) != 0)) fail();
  if (!write_fully(descriptor_, {memory_.data(), size_})) fail();
  memory_ = {};
}

void Spool::fail() const {
  throw FileError(fmt::format("{}: cannot keep a temporary file there: {}; see --temp-dir",
                              folder_.string(), std::generic_category().message(errno)));
}

}  // namespace gpuidx
