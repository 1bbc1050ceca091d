#include "engine/train/spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "engine/error.h"

namespace gpuidx {

namespace fs = std::filesystem;

fs::path temporary_folder(const std::string& chosen, const std::string& output) {
  std::error_code unreadable;
  if (!chosen.empty()) {
    if (!fs::is_directory(chosen, unreadable)) throw FileError(chosen + ": no such folder");
    return chosen;
  }
  const bool is_stream =
      output == "-" || (fs::exists(output, unreadable) && !fs::is_regular_file(output));
  if (is_stream) return fs::temp_directory_path();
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
  } else {
    write(size_, bytes);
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

void Spool::move_to_file() {
  descriptor_ = open(folder_.c_str(), O_RDWR | O_CLOEXEC | O_TMPFILE, 0600);
  if (descriptor_ < 0) {  // not every file system has files without names
    std::string name = folder_ / "gpuidx-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0 || unlink(name.c_str()) != 0) fail();
  }
  write(0, {memory_.data(), size_});
  memory_ = {};
}

void Spool::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t put = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno != EINTR) fail();
    if (put < 0) continue;
    bytes = bytes.subspan(put);
    offset += put;
  }
}

void Spool::fail() const {
  throw FileError(fmt::format("{}: cannot keep a temporary file there: {}; see --temp-dir",
                              folder_.string(), std::generic_category().message(errno)));
}

}  // namespace gpuidx
