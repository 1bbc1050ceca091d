#include "storage/marker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <string>
#include <string_view>
#include <system_error>

#include "storage/commit.h"
#include "storage/index_entries.h"
#include "storage/index_error.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kWriterByte = 0;
constexpr std::uint64_t kGateByte = 1;
constexpr std::uint64_t kTierBytes = 2;  // plus the tier's commit number

std::string line_of(const MarkerState& state) {
  const std::string text = fmt::format("gpuidx index, format {}, commit {:020}, building {:d}",
                                       kFormatVersion, state.commit, state.building);
  return fmt::format("{}, check {:016x}\n", text, XXH3_64bits(text.data(), text.size()));
}

struct flock byte_lock(short type, std::uint64_t byte) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(byte);
  lock.l_len = 1;
  return lock;
}

// The number that follows `label` in a marker's line, or 0.
std::uint64_t number_after(std::string_view text, std::string_view label) {
  std::uint64_t number = 0;
  if (const std::size_t at = text.find(label); at != std::string_view::npos) {
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  }
  return number;
}

}  // namespace

Marker Marker::for_reading(const std::filesystem::path& folder) { return {folder, false}; }

Marker Marker::for_writing(const std::filesystem::path& folder) { return {folder, true}; }

Marker::Marker(const std::filesystem::path& folder, bool writing)
    : folder_(folder),
      descriptor_(open((folder / entry_name::kMarker).c_str(),
                       O_CLOEXEC | (writing ? O_RDWR | O_CREAT : O_RDONLY), 0666)) {
  if (descriptor_ < 0 && (errno == ENOENT || errno == ENOTDIR)) {
    throw IndexError(fmt::format("{}: {}; `gpuidx build INPUT -o INDEX` makes one", folder.string(),
                                 exists(folder) ? "not a gpuidx index" : "no such index"));
  }
  if (descriptor_ < 0) fail("open");
  if (writing && !lock(F_OFD_SETLK, F_WRLCK, kWriterByte)) {
    close(descriptor_);
    throw IndexError(fmt::format(
        "{}: another build or merge is writing this index; wait until it ends", folder.string()));
  }
}

// A process that was forked meanwhile shares the descriptor, and would keep the writer's lock.
Marker::~Marker() {
  struct flock unlock = byte_lock(F_UNLCK, kWriterByte);
  fcntl(descriptor_, F_OFD_SETLK, &unlock);
  close(descriptor_);
}

Marker::Gate Marker::share_gate() const { return gate(F_RDLCK); }

Marker::Gate Marker::close_gate() const { return gate(F_WRLCK); }

MarkerState Marker::read() const {
  std::array<char, 256> buffer{};
  const ssize_t size = pread(descriptor_, buffer.data(), buffer.size(), 0);
  if (size < 0) fail("read");
  const std::string_view line(buffer.data(), size);
  if (line.empty()) return {};  // its maker was killed at once
  if (const std::uint64_t format = number_after(line, "format "); format > kFormatVersion) {
    throw IndexError(
        fmt::format("{}: the index has format {}, newer than this gpuidx reads ({}); "
                    "upgrade gpuidx",
                    folder_.string(), format, kFormatVersion));
  }
  const MarkerState state{number_after(line, "commit "), number_after(line, "building ") != 0};
  if (line != line_of(state)) {
    throw IndexError(fmt::format("{}: the index is damaged: {} fails its checksum",
                                 folder_.string(), entry_name::kMarker));
  }
  return state;
}

// The line never changes length and lies in one sector, so it is written whole or not at all.
void Marker::write(const MarkerState& state) const {
  const std::string line = line_of(state);
  if (pwrite(descriptor_, line.data(), line.size(), 0) != std::ssize(line)) fail("write");
}

void Marker::sync() const {
  if (fdatasync(descriptor_) != 0) fail("sync");
}

void Marker::pin_tier(std::uint64_t commit) const {
  lock(F_OFD_SETLK, F_RDLCK, kTierBytes + commit);
}

bool Marker::is_tier_pinned(std::uint64_t commit) const {
  struct flock wanted = byte_lock(F_WRLCK, kTierBytes + commit);
  if (fcntl(descriptor_, F_OFD_GETLK, &wanted) != 0) fail("lock");
  return wanted.l_type != F_UNLCK;
}

// False if the command does not wait and someone else has the byte.
bool Marker::lock(int command, short type, std::uint64_t byte) const {
  struct flock wanted = byte_lock(type, byte);
  while (fcntl(descriptor_, command, &wanted) != 0) {
    if (errno == EAGAIN || errno == EACCES) return false;
    if (errno != EINTR) fail("lock");
  }
  return true;
}

Marker::Gate Marker::gate(short type) const {
  lock(F_OFD_SETLKW, type, kGateByte);
  return {this, [](const Marker* marker) {
            struct flock unlock = byte_lock(F_UNLCK, kGateByte);
            fcntl(marker->descriptor_, F_OFD_SETLK, &unlock);
          }};
}

void Marker::fail(const char* action) const {
  const std::string cause = std::generic_category().message(errno);
  throw IndexError(
      fmt::format("{}: cannot {}: {}", (folder_ / entry_name::kMarker).string(), action, cause));
}

}  // namespace gpuidx
