// Judges vectors as gensim's evaluate_word_pairs and evaluate_word_analogies do.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/vectors/test_sets.h"
#include "engine/vectors/word_vectors.h"

namespace gpuidx {

// Of the cosines with the ratings. They are NaN unless both vary.
struct Correlations {
  double spearman;
  double pearson;
  std::uint64_t pairs;  // whose words both have vectors
};

struct AnalogyScore {
  std::uint64_t right = 0;
  std::uint64_t asked = 0;  // the questions whose four words have vectors
};

class Evaluator {
 public:
  // The vectors are normalized, and must outlive it. Unless `keep_case`, spellings that differ only
  // in case are one word, with the vector of the first.
  Evaluator(const WordVectors& vectors, bool keep_case);

  Correlations correlate(std::span<const RatedPair> pairs) const;

  // A score for each section. The answer is the word nearest to b - a + c, other than those three.
  std::vector<AnalogyScore> answer(std::span<const AnalogySection> sections,
                                   unsigned threads) const;

 private:
  std::optional<WordId> find(std::string_view word) const;

  const WordVectors& vectors_;
  bool keep_case_;
  Vocabulary folded_;
  std::vector<WordId> first_with_folding_;
  std::vector<WordId> first_spelling_;  // of each word
};

}  // namespace gpuidx
