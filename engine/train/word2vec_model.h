#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/train/word_sampling.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

// word2vec's two matrices. The input rows start small and random, and the output rows at zero.
class Word2vecModel {
 public:
  Word2vecModel(const Word2vecShape& shape, std::uint64_t seed, unsigned threads = 1);

  Word2vecModel(const Word2vecModel& other);

  static std::uint64_t bytes(const Word2vecShape& shape) {
    return 2 * shape.stride() * shape.words * sizeof(float);
  }

  // The input matrix and then the output matrix.
  std::span<float> values() const { return {values_.data(), bytes(shape_) / sizeof(float)}; }

  std::span<const float> vector(WordId word) const {
    return values().subspan(word * shape_.stride(), shape_.dimension);
  }

  // Whether any pair has been trained on.
  bool is_trained() const;

  Word2vecJob job(const WordSampling& sampling) const;

 private:
  std::span<float> output() const { return values().last(values().size() / 2); }

  Word2vecShape shape_;
  HugeArray<float> values_;
};

}  // namespace gpuidx
