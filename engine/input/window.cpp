#include "engine/input/window.h"

#include <algorithm>

namespace gpuidx {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
constexpr std::size_t kSmallRecordBytes = std::size_t{1} << 20;

}  // namespace

// The sizes of the reads depend on the stream alone, so a decoder meets damage in the same state
// however the bytes are asked for. They start small, as most files are.
bool Window::read_to(std::size_t count) {
  if (!stopped_ && begin_ > 0 && begin_ >= size()) {
    buffer_.replace_front(begin_, {});
    begin_ = 0;
  }
  while (size() < count && !stopped_) {
    const std::size_t block =
        std::clamp<std::uint64_t>(bytes_read_, PeekStream::kHeadBytes, kBlockBytes);
    const std::size_t end = buffer_.size();
    buffer_.resize(end + block);
    const std::size_t added = stream_.read({buffer_.data() + end, block});
    buffer_.resize(end + added);
    bytes_read_ += added;
    stopped_ = added < block;
  }
  return size() >= count;
}

void Window::drop(std::size_t count) {
  progress_.pass(bytes().substr(0, count));
  begin_ += count;
}

void Window::take(std::size_t count, Buffer& out) {
  const std::string_view taken = bytes().substr(0, count);
  if (count <= out.size() || count <= size() - count) {
    out.append(taken);
    return drop(count);
  }
  progress_.pass(taken);
  const std::size_t end = out.size() + count;
  buffer_.replace_front(begin_, out.view());
  begin_ = 0;
  out.swap(buffer_);
  buffer_.clear();
  buffer_.append(out.view().substr(end));
  out.resize(end);
}

void Window::cross_gap() {
  drop(size());
  stream_.cross_gap();
  stopped_ = false;
}

std::size_t Window::small_record_bytes() const {
  return std::min({kSmallRecordBytes, limits_.large_bytes, limits_.record_bytes});
}

void LongRecord::reach(std::uint64_t at) {
  if (at <= hold_bytes_ + 2 * kLookBehind) return announce(at);
  if (at - kLookBehind <= dropped_) return;
  window_.drop(at - kLookBehind - dropped_);
  dropped_ = at - kLookBehind;
}

std::string_view LongRecord::from(std::uint64_t at, std::size_t count) {
  window_.fill(at - dropped_ + count);
  return window_.bytes().substr(std::min<std::uint64_t>(at - dropped_, window_.size()));
}

bool LongRecord::end_at(std::uint64_t size) {
  if (dropped_ == 0 && size <= hold_bytes_) {
    announce(size);
    return true;
  }
  window_.drop(size - dropped_);
  return false;
}

void LongRecord::announce(std::uint64_t size) {
  const ReadLimits& limits = window_.limits();
  if (announced_ || size <= limits.large_bytes || !limits.before_large_record) return;
  announced_ = true;
  limits.before_large_record();
}

}  // namespace gpuidx
