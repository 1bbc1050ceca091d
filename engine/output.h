#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpuidx {

// The reader of a pipe has gone, which is no fault.
class ClosedPipe : public std::runtime_error {
 public:
  ClosedPipe() : std::runtime_error("the output's pipe was closed") {}
};

// Buffered output to a file, or to standard output for "-". A file appears only at commit(), whole.
// Failures are FileErrors, or ClosedPipe where SIGPIPE is ignored.
class Output {
 public:
  explicit Output(std::string path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  Output& operator<<(std::string_view text) {
    if (text.size() >= kBufferBytes) return write_through(text);
    buffer_.append(text);
    if (buffer_.size() >= kBufferBytes) flush();
    return *this;
  }

  Output& operator<<(char c) {
    buffer_.push_back(c);
    return *this;
  }

  Output& operator<<(std::uint64_t number);

  void flush();
  void commit();

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  static constexpr std::int64_t kWriteBackBytes = std::int64_t{8} << 20;

  Output& write_through(std::string_view text);
  void write_all(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;   // the file to replace; empty when writing to a pipe or a device
  std::string partial_;  // a name beside it, which is in use if `named_`
  bool named_ = false;
  int descriptor_ = -1;
  std::string buffer_;
  std::int64_t written_ = 0;
  std::int64_t written_back_ = 0;
};

}  // namespace gpuidx
