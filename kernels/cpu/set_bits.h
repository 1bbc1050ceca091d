#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace gpuidx {

// For each byte, the places of its set bits, lowest first, and then zeros. Highway's Compress rests
// on such a table, but in version 1.0 GCC copies the whole of it at each use.
alignas(64) inline constexpr auto kSetBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1) {
      places[byte][i++] = std::countr_zero(rest);
    }
  }
  return places;
}();

}  // namespace gpuidx
