#include "engine/train/glove_model.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/common/glove_rules.h"
#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

// There are as many groups as threads can work at once. Smaller groups fit a faster cache, but a
// tile then uses each row fewer times.
constexpr std::uint32_t kGroupWords = 2048;

std::uint32_t group_bits_for(std::uint32_t words) {
  return std::min<std::uint32_t>(std::bit_width(words / kGroupWords), Tiling::kMostGroupBits);
}

std::uint64_t width_for(std::uint64_t dimension) {
  constexpr std::uint32_t kLanes = GloveArrays::kLanes;
  return (dimension + kLanes - 1) / kLanes * kLanes;
}

}  // namespace

GloveRows::GloveRows(std::uint32_t words)
    : words_(words),
      tiling_{group_bits_for(words)},
      group_size_((words + tiling_.groups() - 1) >> tiling_.group_bits),
      side_(group_size_ << tiling_.group_bits) {}

GloveModel::GloveModel(const GloveRows& rows, std::uint32_t dimension, std::uint64_t seed)
    : rows_(rows),
      arrays_{rows.size(), static_cast<std::uint32_t>(width_for(dimension)), nullptr, nullptr} {
  arrays_.vectors = vectors_.reserve(arrays_.vector_floats());
  arrays_.biases = biases_.reserve(arrays_.bias_floats());
  std::uint64_t draw = mix_bits(seed);
  const auto small_value = [&draw, scale = 0x1p-32F / static_cast<float>(dimension)] {
    return static_cast<float>(static_cast<std::int32_t>(mix_bits(++draw))) * scale;
  };
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    std::generate_n(arrays_.vector(row), dimension, small_value);
    std::fill_n(arrays_.vector(row) + arrays_.width, arrays_.width, kFirstSquares);
    arrays_.bias(row)[0] = small_value();
    arrays_.bias(row)[1] = kFirstSquares;
  }
}

std::uint64_t GloveModel::bytes(std::uint64_t words, std::uint64_t dimension) {
  const std::uint64_t rows = 2 * (words + Tiling{group_bits_for(words)}.groups());
  return rows * 2 * (width_for(dimension) + 1) * sizeof(float);
}

std::vector<std::span<std::byte>> GloveModel::state() const {
  return {std::as_writable_bytes(std::span(arrays_.vectors, arrays_.vector_floats())),
          std::as_writable_bytes(std::span(arrays_.biases, arrays_.bias_floats()))};
}

void GloveModel::get_vector(WordId word, std::span<float> values) const {
  const float* const as_word = arrays_.vector(rows_.word_row(word));
  const float* const as_context = arrays_.vector(rows_.context_row(word));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = as_word[i] + as_context[i];
}

double GloveModel::cost_of(const GloveExample& example) const {
  const float* const word = arrays_.vector(example.word_row);
  const float* const context = arrays_.vector(example.context_row);
  const float dot = std::inner_product(word, word + arrays_.width, context, 0.0F);
  const float biases = *arrays_.bias(example.word_row) + *arrays_.bias(example.context_row);
  return glove_error(dot, biases, example.log_value, example.weight).cost;
}

}  // namespace gpuidx
