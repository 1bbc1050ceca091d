#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/language/recurrence.h"

namespace gpuidx {

struct Sentence {
  std::span<const WordId> words;  // the last is kSentenceEnd
  double loss = 0;                // in nats, under the full softmax
};

// Scores each sentence from a fresh state. The threads never change a result.
class SentenceScorer {
 public:
  // What each thread takes on the CPU, or the whole scorer on a GPU beside the weights.
  static std::uint64_t bytes(const NetworkShape& shape, bool on_gpu);

  // The weights must outlive it.
  SentenceScorer(const NetworkShape& shape, std::span<const float> weights,
                 const std::optional<Gpu>& gpu, unsigned threads);
  ~SentenceScorer();

  // The sentences must stay where they are until finish() has set their losses. Those of one call
  // share matrix products, which may round differently in other company.
  void add(std::span<Sentence> sentences);
  void finish();

 private:
  class Network;
  using Group = std::vector<Sentence*>;  // the longest first

  NetworkShape shape_;
  std::unique_ptr<Algebra> algebra_;
  Workspace space_;
  float* weights_;
  float* biases_;
  std::vector<std::unique_ptr<Network>> networks_;  // one for each thread, made when needed
  std::vector<Group> groups_;
};

}  // namespace gpuidx
