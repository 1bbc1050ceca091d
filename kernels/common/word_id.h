#pragma once

#include <cstdint>

namespace gpuidx {

// A word's place in a training vocabulary, from 0, by falling count.
using WordId = std::uint32_t;

// In a stream of words: no window reaches across this.
inline constexpr WordId kBoundary = 0xFFFFFFFF;

}  // namespace gpuidx
