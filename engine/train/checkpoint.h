// A trainer's state in a file, which appears whole or not at all:
//
//   "gpuidxck" | version | XXH3 of the identity | blocks | examples | state bytes | their XXH3
//   the state's arrays, back to back | their XXH3
//
// Numbers are 64-bit and little-endian.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpuidx {

struct TrainingPosition {
  std::uint64_t blocks = 0;  // of all epochs so far
  std::uint64_t examples = 0;
};

struct TrainingState {
  // Every input and setting that the result depends on, in any encoding.
  std::string identity;
  std::vector<std::span<std::byte>> arrays;
};

void save_checkpoint(const std::string& path, const TrainingState& state,
                     TrainingPosition position);

// Fills the state's arrays; empty if there is no such file. Throws FileError if the file is
// damaged, of another version, or of another identity.
std::optional<TrainingPosition> load_checkpoint(const std::string& path,
                                                const TrainingState& state);

}  // namespace gpuidx
