#include "engine/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "engine/error.h"
#include "engine/unnamed_file.h"

namespace gpuidx {

Output::Output(std::string path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  std::error_code unreadable;  // open() will say why
  if (path_ == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (fs::exists(path_, unreadable) && !fs::is_regular_file(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path_), unreadable);
    partial_ = unique_name(target_);
    const NewFile file = open_unnamed(partial_, 0666);
    descriptor_ = file.descriptor;
    named_ = file.is_named;
  }
  if (descriptor_ < 0) fail();
}

Output::~Output() {
  close(descriptor_);
  if (named_) unlink(partial_.c_str());
}

Output& Output::operator<<(std::uint64_t number) {
  const fmt::format_int digits(number);
  return *this << std::string_view(digits.data(), digits.size());
}

void Output::flush() {
  write_all(buffer_);
  buffer_.clear();
}

Output& Output::write_through(std::string_view text) {
  flush();
  write_all(text);
  return *this;
}

void Output::write_all(std::string_view bytes) {
  if (!write_fully(descriptor_, std::as_bytes(std::span(bytes)))) fail();
  written_ += static_cast<std::int64_t>(bytes.size());
  if (target_.empty() || written_ - written_back_ < kWriteBackBytes) return;
  // The disk starts now, so that commit() has little to wait for. It reports any failure.
  const std::int64_t end = written_ / kWriteBackBytes * kWriteBackBytes;
  sync_file_range(descriptor_, written_back_, end - written_back_, SYNC_FILE_RANGE_WRITE);
  written_back_ = end;
}

void Output::commit() {
  flush();
  if (target_.empty()) return;
  if (fdatasync(descriptor_) != 0) fail();
  if (!named_) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, partial_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    named_ = true;
  }
  if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
  named_ = false;
}

void Output::fail() const {
  if (errno == EPIPE) throw ClosedPipe();
  const std::string cause = std::generic_category().message(errno);
  throw FileError(
      fmt::format("{}: cannot write: {}", path_ == "-" ? "standard output" : path_, cause));
}

}  // namespace gpuidx
