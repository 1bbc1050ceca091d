#pragma once

#include <stdexcept>

namespace gpuidx {

// An index cannot be opened, read or written as asked. The message names it and the cause.
class IndexError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpuidx
