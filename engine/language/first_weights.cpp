#include "engine/language/first_weights.h"

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

// Word vectors start small, since they also make the logits. The inputs' weights make up for that.
constexpr float kInputReach = 0.25F;
float word_reach(const NetworkShape& shape) {
  return 1.6F / std::sqrt(static_cast<float>(shape.hidden));
}

void draw_uniformly(Matrix matrix, float reach, std::uint64_t key) {
  for (std::uint32_t row = 0; row < matrix.rows; ++row) {
    for (std::uint32_t i = 0; i < matrix.columns; ++i) {
      matrix[row][i] = reach * (static_cast<float>(mix_bits(key++) >> 40) * 0x1p-23F - 1);
    }
  }
}

}  // namespace

void draw_first_weights(const NetworkShape& shape, std::span<const std::uint64_t> counts,
                        std::uint64_t seed, float* weights) {
  const Matrix words = shape.word_rows(weights);
  const Matrix gates = shape.gate_rows(weights);
  const float reach = 1 / std::sqrt(static_cast<float>(shape.hidden));
  draw_uniformly(words.band(0, shape.hidden), word_reach(shape), mix_bits(3 * seed));
  draw_uniformly(shape.state_rows(gates), reach, mix_bits(3 * seed + 2));
  draw_uniformly(shape.input_rows(gates).band(0, shape.hidden), kInputReach,
                 mix_bits(3 * seed + 1));
  if (shape.cell == CellKind::kLstm) {  // it starts by remembering
    const Matrix forget = gates.slice(LstmGates::kForget * shape.hidden, shape.hidden);
    for (std::uint32_t unit = 0; unit < shape.hidden; ++unit) forget[unit][shape.hidden] = 1;
  }

  const double total = std::accumulate(counts.begin(), counts.end(), 0.0) + shape.words;
  for (WordId word = 0; word < shape.words; ++word) {
    words[word][shape.hidden] = std::log((counts[word] + 1.0) / total * shape.words);
  }
}

std::uint32_t adopt_vectors(const WordVectors& vectors, const Vocabulary& vocabulary,
                            const NetworkShape& shape, float* weights) {
  std::vector<std::pair<std::span<const float>, float*>> rows;
  for (WordId term = 0; term < vocabulary.size(); ++term) {
    if (const auto found = vectors.words().find(vocabulary[term])) {
      rows.emplace_back(vectors.row(*found), shape.word_rows(weights)[kFirstWord + term]);
    }
  }
  std::vector<double> mean(vectors.dimension());
  for (const auto& [from, to] : rows) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += double{from[i]} / rows.size();
  }
  double squares = 0;
  for (const auto& [from, to] : rows) {
    for (std::size_t i = 0; i < mean.size(); ++i) squares += std::pow(from[i] - mean[i], 2);
  }
  const double scale =
      squares > 0 ? word_reach(shape) * std::sqrt(rows.size() * mean.size() / squares) : 0;
  for (const auto& [from, to] : rows) {
    for (std::size_t i = 0; i < mean.size(); ++i) to[i] = scale * (from[i] - mean[i]);
  }
  return rows.size();
}

}  // namespace gpuidx
