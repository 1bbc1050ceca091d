#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/train/record_shuffler.h"
#include "kernels/common/word_id.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/glove_trainer.h"

namespace gpuidx {

// Where each word's parameters are. A group's rows lie together, so that the two groups of a tile
// stay in the cache while it is trained, and threads on other tiles share no memory with it.
class GloveRows {
 public:
  explicit GloveRows(std::uint32_t words);

  std::uint32_t words() const { return words_; }
  Tiling tiling() const { return tiling_; }
  std::uint32_t size() const { return 2 * side_; }

  std::uint32_t word_row(WordId word) const {
    return tiling_.group_of(word + CooccurrenceRecord::kFirstWord) * group_size_ +
           (word >> tiling_.group_bits);
  }
  std::uint32_t context_row(WordId word) const { return side_ + word_row(word); }

  // The rows of a group, whose number is taken modulo groups().
  RowRange word_rows(std::uint32_t group) const {
    const std::uint32_t first = (group & (tiling_.groups() - 1)) * group_size_;
    return {first, first + group_size_};
  }
  RowRange context_rows(std::uint32_t group) const {
    return {side_ + word_rows(group).first, side_ + word_rows(group).end};
  }

 private:
  std::uint32_t words_;
  Tiling tiling_;
  std::uint32_t group_size_;
  std::uint32_t side_;
};

class GloveModel {
 public:
  // With small random values, which `seed` chooses.
  GloveModel(const GloveRows& rows, std::uint32_t dimension, std::uint64_t seed);

  // No less than a model takes.
  static std::uint64_t bytes(std::uint64_t words, std::uint64_t dimension);

  const GloveArrays& arrays() const { return arrays_; }
  std::vector<std::span<std::byte>> state() const;

  // The sum of the word's two vectors.
  void get_vector(WordId word, std::span<float> values) const;

  double cost_of(const GloveExample& example) const;

 private:
  GloveRows rows_;
  HugeArray<float> vectors_;
  HugeArray<float> biases_;
  GloveArrays arrays_;
};

}  // namespace gpuidx
