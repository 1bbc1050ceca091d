// The bounds on what a user may put in Resources.
#pragma once

#include <cstdint>
#include <string>

#include "engine/export.h"

namespace gpuidx {

inline constexpr unsigned kMostThreads = 1024;

// Reads a size such as 256M, 1.5g or 8GiB, in powers of 1,024. Throws UsageError for anything else,
// and for less than Resources::kLeastMemory.
GPUIDX_API std::uint64_t parse_memory(const std::string& text);

}  // namespace gpuidx
