#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace gpuidx {

// Code points of two bytes in UTF-8, as the range of second bytes that each first byte takes.
struct TwoByteLetters {
  using Table = std::array<std::uint8_t, 32>;  // by the first byte, less 0xC0

  // No two ranges may share a first byte.
  consteval TwoByteLetters(std::initializer_list<std::pair<char32_t, char32_t>> ranges) {
    lowest.fill(0xBF);
    highest.fill(0x80);
    for (const auto& [first, last] : ranges) {
      for (char32_t code = first; code <= last; ++code) {
        const auto second = static_cast<std::uint8_t>(0x80 | (code & 0x3F));
        if (code == first || second == 0x80) lowest.at(code >> 6) = second;
        highest.at(code >> 6) = second;
      }
    }
  }

  alignas(16) Table lowest{};
  alignas(16) Table highest{};
};

// With ASCII, these plain letters spell most words of their scripts, and need none of the rules.
inline constexpr TwoByteLetters kTwoByteLetters{
    {0x00C0, 0x02BF},                    // Latin, with × and ÷ among it
    {0x03A3, 0x03F5},                    // Greek, from Σ on
    {0x0400, 0x047F},                    // Cyrillic
    {0x048A, 0x04FF}, {0x0560, 0x0588},  // Armenian, in lower case
    {0x0620, 0x064A},                    // Arabic
    {0x0680, 0x06D3},
};

}  // namespace gpuidx
