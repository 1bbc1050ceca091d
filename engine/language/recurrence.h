#pragma once

#include <cstdint>
#include <vector>

#include "engine/language/network_shape.h"
#include "engine/language/word_groups.h"
#include "engine/language/workspace.h"

namespace gpuidx {

// Some steps of several streams of text: each stream's word at the first step, then at the
// second...
struct TextWindow {
  std::uint32_t streams = 0;
  std::vector<WordId> inputs;
  std::vector<WordId> targets;

  std::uint32_t rows() const { return inputs.size(); }
  std::uint32_t steps() const { return rows() / streams; }
};

// The most that a window may have.
struct WindowSize {
  std::uint32_t streams;
  std::uint32_t steps;  // at that many streams; fewer may have more

  std::uint32_t rows() const { return streams * steps; }
};

// The network from its input words to its outputs. All its work goes to the recurrent stage. For
// each window: begin(), advance() over its steps, perhaps backward(), and carry().
class Recurrence {
 public:
  static std::uint64_t bytes(const NetworkShape& shape, WindowSize size);

  // `weights` are on the device.
  Recurrence(Algebra& algebra, const NetworkShape& shape, float* weights, WindowSize size);

  // Call before the first window, and after the weights have changed.
  void read_weights();

  // Every stream starts afresh.
  void forget();

  // A window may have fewer streams than the one before it; the first of them go on.
  void begin(const TextWindow& window, Dropout of_inputs = {}, Dropout of_outputs = {});
  void advance(std::uint32_t first_step, std::uint32_t steps);
  void carry();

  // From output_slopes(), sets input_slopes() and the gradients of the gates' rows.
  void backward(Matrix gradients);

  // These are on the device, with a row for each of the window's. An output ends in a constant 1.
  const WordId* targets() const { return targets_; }
  Matrix outputs() const { return outputs_.slice(0, rows_); }
  Matrix output_slopes() const { return step_.output_slopes.slice(0, rows_); }

  // The window's distinct inputs, and on the device a row for each. A word's inputs share a mask.
  std::span<const WordId> input_words() const { return groups_.words; }
  Matrix input_slopes() const { return input_slopes_.slice(0, groups_.size()); }

 private:
  CellStep step_at(std::uint32_t row) const;

  Stage& stage_;
  Workspace space_;
  NetworkShape shape_;
  Matrix words_;
  Matrix input_weights_;
  Matrix state_weights_;
  Matrix state_columns_;  // their transpose, by which a few rows are multiplied faster

  WordGroups groups_;  // of the window's rows, by input
  WordId* input_words_;
  std::uint32_t* group_of_row_;
  std::uint32_t* group_starts_;
  std::uint32_t* group_members_;
  WordId* targets_;
  Matrix inputs_;
  Matrix outputs_;
  Matrix input_slopes_;
  CellStep step_{};
  std::uint32_t rows_ = 0;
};

}  // namespace gpuidx
