// One time step of the recurrent cells, forward and backward. See network_rules.h for what a rule
// is.
#pragma once

#include <cstdint>

#include "kernels/common/network_rules.h"
#include "kernels/common/word_id.h"

namespace gpuidx {

// A language model numbers these before the words of its vocabulary.
inline constexpr WordId kUnknownWord = 0;
inline constexpr WordId kSentenceEnd = 1;  // also the input that a sentence starts from
inline constexpr WordId kFirstWord = 2;

// A window of text has a row for each stream at its first step, then for each at its second...
// A cell leaves its state in the stream's next row, or zeros if the sentence has ended.
struct CellStep {
  std::uint32_t first;  // the window's row for the rule's row 0
  std::uint32_t streams;
  const WordId* targets;
  Dropout dropout;  // of the outputs

  // What each distinct input word gives the gates, and which of those words each row has.
  Matrix offers;
  const std::uint32_t* offer_of;

  Matrix gates;  // what the state gives them, then their values, then their sums' gradients
  Matrix outputs;
  Matrix hidden;
  Matrix memory;    // only the LSTM has this
  Matrix squashed;  // and this: tanh of the new memory

  Matrix output_slopes;
  Matrix hidden_slopes;  // these have a row for each stream, from the step after
  Matrix memory_slopes;

  std::uint32_t width() const { return outputs.columns; }

  GPUIDX_HOST_DEVICE float carries(std::uint32_t row) const {
    return targets[row] == kSentenceEnd ? 0 : 1;
  }
};

struct ElmanForward : CellStep {
  GPUIDX_HOST_DEVICE void operator()(std::uint32_t offset, auto team) const {
    const std::uint32_t row = first + offset;
    const float carry = carries(row);
    float* const unit = gates[row];
    const float* const offer = offers[offer_of[row]];
    float* const output = outputs[row];
    float* const next_hidden = hidden[row + streams];
    team.each(outputs.columns, [&](auto i) {
      const float value = squash(unit[i] + offer[i]);
      unit[i] = value;
      output[i] = value * dropout(row, i);
      next_hidden[i] = value * carry;
    });
  }
};

struct ElmanBackward : CellStep {
  GPUIDX_HOST_DEVICE void operator()(std::uint32_t offset, auto team) const {
    const std::uint32_t row = first + offset;
    const float carry = carries(row);
    float* const unit = gates[row];
    const float* const output_slope = output_slopes[row];
    const float* const hidden_slope = hidden_slopes[row % streams];
    team.each(outputs.columns, [&](auto i) {
      const float slope = output_slope[i] * dropout(row, i) + hidden_slope[i] * carry;
      unit[i] = slope * (1 - unit[i] * unit[i]);
    });
  }
};

// The four parts of an LSTM's row of gates.
struct LstmGates {
  static constexpr std::uint32_t kCount = 4;
  static constexpr std::uint32_t kForget = 1;

  GPUIDX_HOST_DEVICE LstmGates(float* row, std::uint32_t units)
      : input(row), forget(input + units), news(forget + units), output(news + units) {}

  float* input;
  float* forget;
  float* news;
  float* output;
};

struct LstmForward : CellStep {
  GPUIDX_HOST_DEVICE void operator()(std::uint32_t offset, auto team) const {
    const std::uint32_t row = first + offset;
    const float carry = carries(row);
    const LstmGates gate(gates[row], outputs.columns);
    const LstmGates offer(offers[offer_of[row]], outputs.columns);
    const float* const old_memory = memory[row];
    float* const next_memory = memory[row + streams];
    float* const next_hidden = hidden[row + streams];
    float* const shown = squashed[row];
    float* const output = outputs[row];
    team.each(outputs.columns, [&](auto i) {
      gate.input[i] = sigmoid(gate.input[i] + offer.input[i]);
      gate.forget[i] = sigmoid(gate.forget[i] + offer.forget[i]);
      gate.news[i] = squash(gate.news[i] + offer.news[i]);
      gate.output[i] = sigmoid(gate.output[i] + offer.output[i]);
    });
    team.each(outputs.columns, [&](auto i) {
      const float new_memory = gate.forget[i] * old_memory[i] + gate.input[i] * gate.news[i];
      shown[i] = squash(new_memory);
      const float value = gate.output[i] * shown[i];
      output[i] = value * dropout(row, i);
      next_hidden[i] = value * carry;
      next_memory[i] = new_memory * carry;
    });
  }
};

struct LstmBackward : CellStep {
  GPUIDX_HOST_DEVICE void operator()(std::uint32_t offset, auto team) const {
    const std::uint32_t row = first + offset;
    const float carry = carries(row);
    const LstmGates gate(gates[row], outputs.columns);
    const float* const old_memory = memory[row];
    const float* const shown = squashed[row];
    const float* const output_slope = output_slopes[row];
    const float* const hidden_slope = hidden_slopes[row % streams];
    float* const memory_slope = memory_slopes[row % streams];
    team.each(outputs.columns, [&](auto i) {
      const float input = gate.input[i];
      const float forget = gate.forget[i];
      const float news = gate.news[i];
      const float output = gate.output[i];
      const float outer = output_slope[i] * dropout(row, i) + hidden_slope[i] * carry;
      const float inner = outer * output * (1 - shown[i] * shown[i]) + memory_slope[i] * carry;
      gate.input[i] = inner * news * input * (1 - input);
      gate.forget[i] = inner * old_memory[i] * forget * (1 - forget);
      gate.news[i] = inner * input * (1 - news * news);
      gate.output[i] = outer * shown[i] * output * (1 - output);
      memory_slope[i] = inner * forget;
    });
  }
};

}  // namespace gpuidx
