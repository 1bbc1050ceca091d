// word2vec one pair at a time, in doubles and with the true logistic function. It takes its random
// choices from BlockChoices, which have tests of their own.
#pragma once

#include <vector>

#include "kernels/word2vec_trainer.h"

namespace gpuidx::reference {

struct Word2vec {
  using Row = std::vector<double>;

  // Copies the job's rows.
  explicit Word2vec(const Word2vecJob& given);

  void train(const TextBlock& block);

  Word2vecJob job;
  std::vector<Row> input;
  std::vector<Row> output;
  Loss loss;
};

}  // namespace gpuidx::reference
