// The language model in plain scalar code and double precision, one stream and one word at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/language/network_shape.h"

namespace gpuidx::test {

struct PlainState {
  explicit PlainState(std::uint32_t units) : hidden(units), memory(units) {}

  std::vector<double> hidden;
  std::vector<double> memory;
};

struct PlainNetwork {
  NetworkShape shape;
  std::vector<double> weights;

  // Reads a word, and gives every word's logit.
  std::vector<double> step(PlainState& state, WordId input) const;

  // For words that end in kSentenceEnd.
  double sentence_loss(const std::vector<WordId>& words) const;
};

double log_sum_exp(const std::vector<double>& values);

}  // namespace gpuidx::test
