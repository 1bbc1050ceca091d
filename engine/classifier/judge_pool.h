#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "engine/classifier/classifier.h"
#include "engine/job/idle_pool.h"

namespace gpuidx {

// Lets any thread judge a batch, with a BatchJudge that remembers earlier batches' spellings.
class JudgePool {
 public:
  // `memory` is for each judge, and there is one for each thread that has used it at once.
  JudgePool(const Classifier& model, ExampleFormat format, std::size_t memory)
      : model_(model), format_(format), memory_(memory) {}

  void judge(const DocumentBatch& batch, std::string_view input, auto visit) const {
    std::unique_ptr<BatchJudge> judge = idle_.take(model_, format_, memory_);
    judge->judge(batch, input, visit);
    if (batch.text.size() > kUsualBatchBytes) return;  // and give its buffers back
    idle_.give_back(std::move(judge));
  }

 private:
  static constexpr std::size_t kUsualBatchBytes = std::size_t{2} << 20;

  const Classifier& model_;
  ExampleFormat format_;
  std::size_t memory_;
  mutable IdlePool<BatchJudge> idle_;
};

}  // namespace gpuidx
