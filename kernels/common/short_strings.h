// Terms are short and of every length, so a loop over their bytes would mispredict its end each
// time. These work on 16 bytes at once instead. A string has *slack* if that many can be read, or
// written, from its start, however short it is.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gpuidx {

inline constexpr std::size_t kStringSlack = 16;

// The first 16 bytes as a number that orders as they do, with zeros past the string's end.
inline __uint128_t prefix_of(const char* text, std::size_t size) {
  const auto half = [&](std::size_t first) {
    std::uint64_t word = 0;
    std::memcpy(&word, text + first, sizeof word);
    const std::size_t half_of_bits = 4 * (std::clamp(size, first, first + sizeof word) - first);
    return __builtin_bswap64(word) & ~(~std::uint64_t{0} >> half_of_bits >> half_of_bits);
  };
  return __uint128_t{half(0)} << 64 | half(sizeof(std::uint64_t));
}

inline void copy_with_slack(std::string_view text, char* to) {
  std::memcpy(to, text.data(), kStringSlack);
  if (text.size() > kStringSlack) [[unlikely]]
    text.copy(to, text.size());
}

// Copies all but the first `skipped` bytes, which must leave some. It shifts them out in registers:
// a load from the middle of a recent store would wait for that to reach the cache.
inline void copy_rest_with_slack(std::string_view text, std::size_t skipped, char* to) {
  __uint128_t bytes = 0;
  std::memcpy(&bytes, text.data(), sizeof bytes);
  bytes >>= 8 * (skipped % sizeof bytes);
  std::memcpy(to, &bytes, sizeof bytes);
  if (text.size() > kStringSlack) [[unlikely]]
    text.copy(to, text.size(), skipped);
}

// The length of the start that two strings share.
inline std::size_t shared_with_slack(std::string_view a, std::string_view b) {
  const std::size_t most = std::min(a.size(), b.size());
  const __uint128_t unlike = prefix_of(a.data(), kStringSlack) ^ prefix_of(b.data(), kStringSlack);
  if (unlike == 0) [[unlikely]]
    return std::ranges::mismatch(a, b).in1 - a.begin();
  const auto high = static_cast<std::uint64_t>(unlike >> 64);
  const int bits = high != 0 ? std::countl_zero(high)
                             : 64 + std::countl_zero(static_cast<std::uint64_t>(unlike));
  return std::min<std::size_t>(bits / 8, most);
}

}  // namespace gpuidx
