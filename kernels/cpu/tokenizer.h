#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "kernels/cpu/huge_array.h"
#include "kernels/inverter.h"

namespace gpuidx {

// Some tokens in order, few enough to stay in the first-level cache. Each CR or LF is a token too.
struct TokenGroup {
  static constexpr std::uint32_t kFull = 256;
  static constexpr std::uint32_t kCapacity = kFull + 128;  // a window's worth may be written past
  static constexpr std::uint32_t kPadding = 128;           // bytes readable past the text's end

  const std::uint8_t* text;  // with ASCII in lower case, if the rules ask
  std::uint32_t size;
  std::array<std::uint32_t, kCapacity> begins;
  std::array<std::uint32_t, kCapacity> ends;
};

// Finds tokens 62 bytes at a time, with the widest SIMD that the processor has.
class SimdTokenizer {
 public:
  using Consumer = std::function<void(const TokenGroup&)>;

  explicit SimdTokenizer(const TokenRules& rules) : rules_(rules) {}

  // `text` must end in a line feed. No group is empty.
  void tokenize(std::string_view text, const Consumer& consume);

 private:
  TokenRules rules_;
  HugeArray<std::uint8_t> padded_;
};

}  // namespace gpuidx
