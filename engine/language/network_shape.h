// A language model's weights are one matrix. A row is `hidden` weights, a bias, and zeros to a
// multiple of 8:
//
//   a row for each word   its vector, as an input and as an output alike
//   a row for each gate   its weights for the input
//   a row for each gate   its weights for the state before; the bias is unused
//
// An Elman network has one gate for each unit, and an LSTM four: all the input gates, then the
// forget gates, the candidates and the output gates.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/cell_rules.h"
#include "kernels/common/matrix.h"

namespace gpuidx {

enum class CellKind : std::uint8_t { kElman, kLstm };

struct NetworkShape {
  static constexpr std::uint32_t kMostHidden = 8192;
  static constexpr std::uint32_t kMostWords = 1U << 27;

  CellKind cell;
  std::uint32_t words;  // kUnknownWord and kSentenceEnd among them
  std::uint32_t hidden;

  static std::uint32_t stride_of(std::uint32_t columns) { return columns / 8 * 8 + 8; }

  std::uint32_t gates() const {
    return cell == CellKind::kLstm ? LstmGates::kCount * hidden : hidden;
  }
  std::uint32_t rows() const { return words + 2 * gates(); }
  std::uint32_t stride() const { return stride_of(hidden); }
  std::size_t floats() const { return std::size_t{rows()} * stride(); }

  Matrix all(float* weights) const { return {weights, rows(), hidden + 1, stride()}; }
  Matrix word_rows(float* weights) const { return all(weights).slice(0, words); }
  Matrix gate_rows(float* weights) const { return all(weights).slice(words, 2 * gates()); }

  // These take gate_rows(), or their gradients.
  Matrix input_rows(Matrix both) const { return both.slice(0, gates()); }
  Matrix state_rows(Matrix both) const { return both.slice(gates(), gates()).band(0, hidden); }
};

}  // namespace gpuidx
