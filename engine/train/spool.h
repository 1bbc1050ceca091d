#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "engine/cluster/post.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Whether it is "-", a pipe or a device.
bool is_stream(const std::string& path);

// Where temporary files go: `chosen` if there is one, else beside `output`, else the system's
// folder. That is the last choice since it is often small, or is memory itself.
std::filesystem::path temporary_folder(const std::string& chosen, const std::string& output);

// Temporary bytes. They stay in memory until they outgrow their share, and then move to a file with
// no name, which leaves nothing behind however the process ends. Any thread may read while none
// appends. Failures are FileErrors.
class Spool {
 public:
  Spool(std::filesystem::path folder, std::uint64_t memory);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  std::uint64_t size() const { return size_; }
  std::uint64_t resident_bytes() const { return descriptor_ < 0 ? size_ : 0; }

  void append(std::span<const std::byte> bytes);
  void append(std::string_view bytes) { append(std::as_bytes(std::span(bytes))); }

  // Elements [first, first + count), where they lie or else in `buffer`.
  template <class T>
  std::span<const T> view(std::uint64_t first, std::size_t count, std::vector<T>& buffer) const {
    if (descriptor_ < 0) return {reinterpret_cast<const T*>(memory_.data()) + first, count};
    if (buffer.size() < count) buffer.resize(count);
    read(first * sizeof(T), std::as_writable_bytes(std::span(buffer).first(count)));
    return {buffer.data(), count};
  }

  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  // Gives bytes [first, end) a piece at a time.
  void copy_to(const ByteSink& out, std::uint64_t first, std::uint64_t end) const;
  void copy_to(const ByteSink& out) const { copy_to(out, 0, size_); }

 private:
  void move_to_file();
  [[noreturn]] void fail() const;

  std::filesystem::path folder_;
  std::uint64_t limit_;
  std::uint64_t size_ = 0;
  HugeArray<std::byte> memory_;
  int descriptor_ = -1;
};

}  // namespace gpuidx
