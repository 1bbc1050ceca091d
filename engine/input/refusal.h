#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpuidx {

// Sound input that cannot be read here and now. Skipping it would make the index depend on the
// machine, so the source or chunk adds the file's name and throws it on as a FileError.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// ReadLimits leave no room for it.
class MemoryShortage : public Refusal {
 public:
  MemoryShortage(const std::string& what, std::uint64_t bytes)
      : Refusal(what + " takes " + std::to_string((bytes >> 20) + 1) +
                " MiB, more than the memory limit leaves for it; raise --memory") {}
};

}  // namespace gpuidx
