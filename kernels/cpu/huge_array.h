#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace gpuidx {

// An array for big working sets: it grows without copying, takes memory only where it is touched,
// and is on huge pages if the kernel allows. New elements are zero.
template <class T>
class HugeArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  HugeArray() = default;
  explicit HugeArray(std::size_t size) { reserve(size); }
  HugeArray(HugeArray&& other) noexcept { *this = std::move(other); }

  HugeArray& operator=(HugeArray&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  ~HugeArray() {
    if (memory_ != nullptr) munmap(memory_, bytes_);
  }

  // Makes room for `size` elements, keeping the present ones. They may move.
  T* reserve(std::size_t size) {
    if (size * sizeof(T) > bytes_ || memory_ == nullptr) grow(size * sizeof(T));
    return data();
  }

  // The memory that the first `size` elements take. From half a huge page on, it is whole ones.
  static constexpr std::size_t bytes_for(std::size_t size) {
    const std::size_t bytes = size * sizeof(T);
    return bytes <= kHugePageBytes / 2 ? bytes : (bytes / kHugePageBytes + 1) * kHugePageBytes;
  }

  T* data() const { return static_cast<T*>(memory_); }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  static constexpr std::size_t kSmallBytes = std::size_t{1} << 16;
  static constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

  void grow(std::size_t needed) {
    std::size_t bytes = bytes_ == 0 ? kSmallBytes : bytes_;
    while (bytes < needed) bytes *= 2;
    void* memory = memory_ == nullptr ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                      : mremap(memory_, bytes_, bytes, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    if (bytes >= kHugePageBytes) madvise(memory, bytes, MADV_HUGEPAGE);
    memory_ = memory;
    bytes_ = bytes;
  }

  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace gpuidx
