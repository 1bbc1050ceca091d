#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "engine/pass/document_pass.h"

namespace gpuidx {

// How likely some text is under a language model.
struct TextScore {
  // The network gives the chance that a word is unknown. This many spellings then share it equally,
  // or a text of nothing but unknown words would be the easiest of all to predict.
  static constexpr double kUnknownSpellings = 1e6;

  std::uint64_t tokens = 0;  // what was predicted: the words, and the end of each sentence
  std::uint64_t sentences = 0;
  std::uint64_t unknown = 0;
  double log_probability = 0;  // natural

  // Infinite for no text, which no threshold should let through.
  double perplexity() const {
    return tokens == 0 ? std::numeric_limits<double>::infinity()
                       : std::exp(-log_probability / tokens);
  }

  TextScore& operator+=(const TextScore& other) {
    tokens += other.tokens;
    sentences += other.sentences;
    unknown += other.unknown;
    log_probability += other.log_probability;
    return *this;
  }
};

using ScoreVisitor = std::function<void(std::string_view name, const TextScore&)>;

struct ScoringSummary {
  TextScore total;
  PassSummary reading;
  std::string device;
  std::string warning;  // why a GPU was passed over
};

}  // namespace gpuidx
