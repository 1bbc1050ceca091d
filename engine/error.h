#pragma once

#include <stdexcept>

namespace gpuidx {

// The request itself is wrong: an unknown name, or options that cannot go together.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file cannot be read or written as asked. The message names it, the place and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The job cannot be done within the memory allowed. The message says what would fit.
class MemoryLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpuidx
