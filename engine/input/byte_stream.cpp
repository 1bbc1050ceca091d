#include "engine/input/byte_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

// A named pipe's writer is awaited in read(), where the wait can be interrupted.
int open_without_waiting(const std::string& path) {
  struct stat status{};
  const bool is_pipe = stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
  return open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0));
}

bool becomes_readable(int descriptor) {
  constexpr int kPollMilliseconds = 50;
  pollfd readable{descriptor, POLLIN, 0};
  return poll(&readable, 1, kPollMilliseconds) > 0;
}

}  // namespace

FileStream::FileStream(const std::string& path)
    : descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open_without_waiting(path)) {
  if (descriptor_ < 0) fail();
}

FileStream::~FileStream() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t FileStream::read(std::span<char> out) {
  std::size_t filled = 0;
  while (filled < out.size() && !ended_) {
    check_watch();
    if (!becomes_readable(descriptor_)) continue;
    const ssize_t count = ::read(descriptor_, out.data() + filled, out.size() - filled);
    if (count >= 0) {
      filled += count;
      ended_ = count == 0;
    } else if (errno != EAGAIN && errno != EINTR) {
      fail();
    }
  }
  bytes_read_ += filled;
  return filled;
}

void FileStream::fail() {
  fault_ = {StreamFault::Kind::kUnreadable,
            "cannot be read: " + std::generic_category().message(errno)};
  ended_ = true;
}

std::size_t RewrittenStream::read(std::span<char> out) {
  constexpr std::size_t kBlockBytes = std::size_t{32} << 10;
  std::size_t filled = 0;
  while (true) {
    const std::size_t count = unread_.copy(out.data() + filled, out.size() - filled);
    unread_.remove_prefix(count);
    filled += count;
    if (filled == out.size() || ended_) return filled;
    block_.resize(kBlockBytes);
    block_.resize(source().read({block_.data(), kBlockBytes}));
    ended_ = block_.size() < kBlockBytes;
    rewritten_.clear();
    rewrite(block_.view(), ended_ && fault() == nullptr, rewritten_);
    unread_ = rewritten_.view();
  }
}

void RewrittenStream::cross_gap() {
  source().cross_gap();
  ended_ = false;
}

PeekStream::PeekStream(ByteStream& source) : FilterStream(source) {
  head_.resize(kHeadBytes);
  head_.resize(source.read({head_.data(), kHeadBytes}));
}

std::size_t PeekStream::read(std::span<char> out) {
  const std::size_t count = head().copy(out.data(), out.size());
  taken_ += count;
  return count == out.size() ? count : count + source().read(out.subspan(count));
}

}  // namespace gpuidx
