#include "engine/unnamed_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>

namespace gpuidx {

NewFile open_unnamed(const std::filesystem::path& name, mode_t permissions) {
  constexpr int kAccess = O_RDWR | O_CLOEXEC;
  const int descriptor = open(name.parent_path().c_str(), kAccess | O_TMPFILE, permissions);
  if (descriptor >= 0) return {descriptor, false};
  const int named = open(name.c_str(), kAccess | O_CREAT | O_EXCL, permissions);
  return {named, named >= 0};
}

// Processes on machines that share a folder may have the same id.
std::filesystem::path unique_name(const std::filesystem::path& stem) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.partial", stem.string(), random(), random());
}

bool write_fully(int descriptor, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(written);
  }
  return true;
}

}  // namespace gpuidx
