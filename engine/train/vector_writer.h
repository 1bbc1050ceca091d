// word2vec's two layouts. Both begin with the line "WORDS DIMENSION", and a row is
//
//   text:    the word, a space, each value with six decimals and a space, LF
//   binary:  the word, a space, the values as little-endian float32, LF
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "engine/output.h"

namespace gpuidx {

inline constexpr std::uint32_t kMaxDimension = 1U << 16;

enum class VectorLayout : std::uint8_t { kText, kBinary };

// Binary for a name that ends in ".bin".
VectorLayout layout_for(std::string_view path);

// Vectors wherever their owner keeps them, so that writing needs no second copy.
struct VectorRows {
  std::uint32_t count;
  std::uint32_t dimension;
  // Fills a row's values and returns its word. Several threads may call it at once.
  std::function<std::string_view(std::uint32_t row, std::span<float> values)> get;
};

// Throws std::domain_error, naming the word.
void require_finite(std::string_view word, std::span<const float> values);

// Throws std::domain_error, before writing anything, if a value is not finite.
void write_vectors(const VectorRows& rows, VectorLayout layout, Output& out, unsigned threads = 1);

}  // namespace gpuidx
