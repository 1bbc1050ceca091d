#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace gpuidx {

// Bytes that grow without being zeroed, and without being copied once they are large. At least
// kPadding readable bytes follow them, as simdjson requires.
class Buffer {
 public:
  static constexpr std::size_t kPadding = 64;
  // More room than this was needed by a rare record, and is given back.
  static constexpr std::size_t kKeptBytes = std::size_t{16} << 20;

  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { std::free(data_); }

  char* data() { return data_; }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {data_, size_}; }

  // New bytes are left for the caller to write.
  void resize(std::size_t size) {
    if (data_ == nullptr || size > capacity_) reallocate(std::max(size, capacity_ * 3 / 2));
    size_ = size;
  }

  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    resize(size_ + bytes.size());
    std::memcpy(data_ + size_ - bytes.size(), bytes.data(), bytes.size());
  }

  // Replaces the first `count` bytes.
  void replace_front(std::size_t count, std::string_view bytes) {
    const std::size_t kept = size_ - count;
    resize(bytes.size() + kept);
    if (count != bytes.size()) std::memmove(data_ + bytes.size(), data_ + count, kept);
    std::copy(bytes.begin(), bytes.end(), data_);
    if (capacity_ > kKeptBytes && size_ < capacity_ / 4) reallocate(size_);
  }

  void clear() { replace_front(size_, {}); }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void reallocate(std::size_t capacity) {
    void* moved = std::realloc(data_, capacity + kPadding);
    if (moved == nullptr) throw std::bad_alloc();
    data_ = static_cast<char*>(moved);
    capacity_ = capacity;
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace gpuidx
