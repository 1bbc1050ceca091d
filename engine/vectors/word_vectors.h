#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/train/vocabulary.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Distinct words, each with a row of numbers, in the order in which they were added.
class WordVectors {
 public:
  explicit WordVectors(std::uint32_t dimension) : dimension_(dimension) {}

  std::uint32_t size() const { return words_.size(); }
  std::uint32_t dimension() const { return dimension_; }
  const Vocabulary& words() const { return words_; }

  // Rows lie back to back.
  std::span<const float> row(WordId word) const { return {start_of(word), dimension_}; }

  std::uint64_t bytes() const {
    return words_.bytes() + std::uint64_t{size()} * dimension_ * sizeof(float);
  }

  // A word that is already there keeps its first row. Rows may move.
  void add(std::string_view word, std::span<const float> values);

  // Gives every row a length of 1, unless it is zero, so that products are cosines.
  void normalize(unsigned threads);

 private:
  float* start_of(WordId word) const { return values_.data() + std::size_t{word} * dimension_; }

  std::uint32_t dimension_;
  Vocabulary words_;
  HugeArray<float> values_;
};

double dot(std::span<const float> a, std::span<const float> b);

// Gives the values a length of 1, unless they are all zero.
void normalize(std::span<float> values);

}  // namespace gpuidx
