// Owners of CUDA's memory and streams. Every failure is a DeviceError.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "kernels/cuda/inverter.h"

namespace gpuidx::GPUIDX_SIMT {

// `action` completes "GPU 0 could not ...".
void check(cudaError_t status, const char* action);

// CUDA keeps a current device for each thread, and a job may change threads between calls.
void use_device(int ordinal);

// A view of device memory. Only kernels may index it.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  __host__ __device__ DeviceSpan(T* data, std::uint32_t size) : data_(data), size_(size) {}

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  __host__ __device__ DeviceSpan(DeviceSpan<U> other) : data_(other.data()), size_(other.size()) {}

  __host__ __device__ T* data() const { return data_; }
  __host__ __device__ std::uint32_t size() const { return size_; }

  __device__ T& operator[](std::uint32_t i) const {
    assert(i < size_);
    return data_[i];
  }

  __host__ __device__ DeviceSpan slice(std::uint32_t begin, std::uint32_t end) const {
    assert(begin <= end && end <= size_);
    return {data_ + begin, end - begin};
  }

  // The same memory in wider units, less any remainder. It must be aligned for them.
  template <class Wide>
  __host__ __device__ DeviceSpan<const Wide> as() const {
    constexpr std::uint32_t kRatio = sizeof(Wide) / sizeof(T);
    return {reinterpret_cast<const Wide*>(data_), size_ / kRatio};
  }

 private:
  T* data_ = nullptr;
  std::uint32_t size_ = 0;
};

using Numbers = DeviceSpan<std::uint32_t>;
using ConstNumbers = DeviceSpan<const std::uint32_t>;

struct DeviceMemory {
  template <class T>
  using Span = DeviceSpan<T>;

  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const;
};

struct PinnedMemory {
  template <class T>
  using Span = std::span<T>;

  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const;
};

// An array that keeps its memory when it shrinks, since freeing any stalls the whole GPU.
template <class T, class Memory>
class Array {
 public:
  using Span = typename Memory::template Span<T>;

  std::uint32_t size() const { return size_; }
  Span span() const { return {data_.get(), size_}; }

  // Leaves the contents undefined.
  Span reset(std::uint32_t size) {
    if (size > capacity_) {
      *this = {};
      const std::size_t capacity = with_headroom(size);
      data_.reset(static_cast<T*>(Memory::allocate(capacity * sizeof(T))));
      capacity_ = capacity;
    }
    size_ = size;
    return span();
  }

  // Keeps the contents, through copy(from, to) if they have to move.
  template <class Copy>
  Span resize(std::uint32_t size, Copy&& copy) {
    if (size <= capacity_) return reset(size);
    Array larger;
    larger.reset(size);
    copy(span(), Span{larger.data_.get(), size_});
    *this = std::move(larger);
    return span();
  }

 private:
  static std::size_t with_headroom(std::size_t size) { return size + size / 2; }

  std::unique_ptr<T, Memory> data_;
  std::uint32_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <class T>
using DeviceArray = Array<T, DeviceMemory>;
template <class T>
using PinnedArray = Array<T, PinnedMemory>;

// Work for the GPU, done in order. A copy's host memory is in use until synchronize() returns.
class Stream {
 public:
  explicit Stream(StageObserver observer = {});

  cudaStream_t handle() const { return handle_.get(); }
  void synchronize() const;

  // Waits and tells the observer, if there is one.
  void stage_done(const char* stage) const;

  template <class T>
  void fill_bytes(DeviceSpan<T> to, std::uint8_t byte) const {
    fill_bytes(to.data(), byte, to.size() * sizeof(T));
  }

  template <class T>
  DeviceSpan<T> zeroed(DeviceArray<T>& array, std::uint32_t size) const {
    fill_bytes(array.reset(size), 0);
    return array.span();
  }

  template <class T>
  DeviceSpan<T> resize(DeviceArray<T>& array, std::uint32_t size) const {
    return array.resize(size, [this](DeviceSpan<T> from, DeviceSpan<T> to) {
      copy(to.data(), from.data(), from.size() * sizeof(T), cudaMemcpyDeviceToDevice);
      synchronize();
    });
  }

  // Fills the beginning of `to`.
  template <class T>
  DeviceSpan<T> upload(std::span<const std::type_identity_t<T>> from, DeviceSpan<T> to) const {
    assert(from.size() <= to.size());
    copy(to.data(), from.data(), from.size_bytes(), cudaMemcpyHostToDevice);
    return to;
  }

  template <class T>
  DeviceSpan<T> upload(std::span<const std::type_identity_t<T>> from, DeviceArray<T>& to) const {
    return upload(from, to.reset(static_cast<std::uint32_t>(from.size())));
  }

  template <class T>
  void download(DeviceSpan<T> from, std::remove_const_t<T>* to) const {
    copy(to, from.data(), from.size() * sizeof(T), cudaMemcpyDeviceToHost);
  }

  template <class T>
  std::span<const T> download(DeviceSpan<const std::type_identity_t<T>> from,
                              PinnedArray<T>& to) const {
    download(from, to.reset(from.size()).data());
    return to.span();
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;

  // Waits for the last of the numbers.
  std::uint32_t read_last(ConstNumbers numbers);

  // Room for one library call at a time.
  void* scratch(std::size_t bytes);

 private:
  void fill_bytes(void* to, std::uint8_t byte, std::size_t bytes) const;

  struct Destroy {
    void operator()(cudaStream_t stream) const;
  };

  StageObserver observer_;
  DeviceArray<std::uint8_t> scratch_;
  PinnedArray<std::uint32_t> last_;
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroy> handle_;
};

}  // namespace gpuidx::GPUIDX_SIMT
