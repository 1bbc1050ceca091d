#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/language/recurrence.h"
#include "engine/language/word_strata.h"

namespace gpuidx {

struct UpdateSettings {
  std::uint64_t number;  // of this update, from 1
  float rate;
  float clip;   // the largest norm of the gradient of a word's mean loss
  float decay;  // the share that each weight loses
};

// Trains a network on any device, a window at a time.
class NetworkTrainer {
 public:
  // The state is the weights and then Adam's two moments, each of shape.floats().
  static constexpr std::size_t kStateParts = 3;

  // What it takes on the device beside the state.
  static std::uint64_t bytes(const NetworkShape& shape, std::uint32_t strata, WindowSize size);

  // The arguments must outlive it.
  NetworkTrainer(Algebra& algebra, const NetworkShape& shape, const WordStrata& strata,
                 std::span<float> state, WindowSize size);

  // Otherwise a window's streams go on from the last one's.
  void forget() { recurrence_.forget(); }

  // `key` chooses the sampled words and what is dropped out.
  void find_gradients(const TextWindow& window, float dropout, std::uint64_t key);
  void update(const UpdateSettings& settings);

  // These wait for the device. The loss is a sum over the targets since the last call.
  double take_loss();
  void fetch_state();
  // The last window's, for its mean loss, laid out as the weights are.
  std::vector<float> fetch_gradients();

 private:
  void choose_rows(const TextWindow& window, std::uint64_t key);
  void gather_candidates();
  void predict(std::uint32_t first, std::uint32_t count);

  Algebra& algebra_;
  Stage& recurrent_;
  Stage& output_;
  Workspace space_;
  NetworkShape shape_;
  const WordStrata& strata_;
  WindowSize size_;
  std::span<float> host_state_;

  // The rows of the model that get gradients: the gates', then the word drawn from each stratum,
  // then the window's other words. A window's cost thus does not grow with the vocabulary.
  std::vector<std::uint32_t> active_;
  WordGroups uses_by_word_;

  float* state_;
  Recurrence recurrence_;
  Matrix candidates_;  // the rows of the words that the softmax's columns stand for
  Matrix logits_;
  Matrix gradients_;  // of the active rows
  float* biases_;
  float* log_sizes_;
  float* target_slopes_;
  float* losses_;
  float* row_norms_;
  float* norm_;
  std::uint32_t* ids_;
  std::uint32_t* target_strata_;
  std::uint32_t* starts_;
  std::uint32_t* uses_;
};

}  // namespace gpuidx
