#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpuidx {

// Sound input that ReadLimits leave no room for. Skipping it would make the index depend on the
// memory limit, so the source or chunk adds the file's name and throws it on as a FileError.
class MemoryShortage : public std::runtime_error {
 public:
  MemoryShortage(const std::string& what, std::uint64_t bytes)
      : std::runtime_error(what + " takes " + std::to_string((bytes >> 20) + 1) +
                           " MiB, more than the memory limit leaves for it; raise --memory") {}
};

}  // namespace gpuidx
