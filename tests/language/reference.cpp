#include "tests/language/reference.h"

#include <cmath>

namespace gpuidx::test {

std::vector<double> PlainNetwork::step(PlainState& state, WordId input) const {
  const std::uint32_t units = shape.hidden;
  const auto row = [&](std::size_t number) { return &weights[number * shape.stride()]; };
  const auto dot = [&](const double* a, const double* b) {
    double sum = 0;
    for (std::uint32_t i = 0; i < units; ++i) sum += a[i] * b[i];
    return sum;
  };
  std::vector<double> gates;
  for (std::uint32_t gate = 0; gate < shape.gates(); ++gate) {
    const double* for_input = row(shape.words + gate);
    const double* for_state = row(shape.words + shape.gates() + gate);
    gates.push_back(dot(for_input, row(input)) + for_input[units] +
                    dot(for_state, state.hidden.data()));
  }
  for (std::uint32_t i = 0; i < units; ++i) {
    if (shape.cell == CellKind::kElman) {
      state.hidden[i] = std::tanh(gates[i]);
      continue;
    }
    const auto open = [&](int gate) { return 1 / (1 + std::exp(-gates[gate * units + i])); };
    state.memory[i] = open(1) * state.memory[i] + open(0) * std::tanh(gates[2 * units + i]);
    state.hidden[i] = open(3) * std::tanh(state.memory[i]);
  }
  std::vector<double> logits;
  for (WordId word = 0; word < shape.words; ++word) {
    logits.push_back(dot(row(word), state.hidden.data()) + row(word)[units]);
  }
  return logits;
}

double PlainNetwork::sentence_loss(const std::vector<WordId>& words) const {
  PlainState state(shape.hidden);
  double loss = 0;
  WordId input = kSentenceEnd;
  for (const WordId word : words) {
    const std::vector<double> logits = step(state, input);
    loss += log_sum_exp(logits) - logits[word];
    input = word;
  }
  return loss;
}

double log_sum_exp(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::exp(value);
  return std::log(sum);
}

}  // namespace gpuidx::test
