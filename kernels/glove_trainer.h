// GloVe's training steps, on any device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernels/common/host_device.h"

namespace gpuidx {

// A record as the trainers take it.
struct GloveExample {
  std::uint32_t word_row;
  std::uint32_t context_row;
  float log_value;
  float weight;
};

// The parameters, for words and contexts alike, each with the sum of its squared gradients.
struct GloveArrays {
  static constexpr std::uint32_t kLanes = 8;

  std::uint32_t rows;
  std::uint32_t width;  // a multiple of kLanes; values past the dimension are 0, and stay so
  float* vectors;       // for each row, `width` values and then their sums
  float* biases;        // for each row, the bias and then its sum

  GPUIDX_HOST_DEVICE float* vector(std::uint32_t row) const {
    return vectors + std::size_t{2} * width * row;
  }
  GPUIDX_HOST_DEVICE float* bias(std::uint32_t row) const { return biases + std::size_t{2} * row; }

  std::size_t vector_floats() const { return std::size_t{2} * width * rows; }
  std::size_t bias_floats() const { return std::size_t{2} * rows; }
};

struct RowRange {
  std::uint32_t first;
  std::uint32_t end;
};

class GloveTrainer {
 public:
  virtual ~GloveTrainer() = default;

  // Takes a step for each example, and returns the sum of their costs before it. On the CPU,
  // threads may call it at once with examples that share no row.
  virtual double train(std::span<const GloveExample> examples) = 0;

  // Likewise for examples that will come again under the same key, which a GPU may therefore keep.
  virtual double train_recurring(std::span<const GloveExample> examples, std::uint64_t /*key*/) {
    return train(examples);
  }

  // Brings these rows of the arrays that it was made from up to date.
  virtual void fetch_rows(RowRange rows) = 0;

  // Takes these rows from those arrays anew.
  virtual void reload_rows(RowRange rows) = 0;
};

// Works in the arrays themselves.
std::unique_ptr<GloveTrainer> make_cpu_glove_trainer(const GloveArrays& arrays, float rate);

}  // namespace gpuidx
