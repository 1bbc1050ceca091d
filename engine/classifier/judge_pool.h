#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/classifier/classifier.h"

namespace gpuidx {

// Lets any thread judge a batch, with a BatchJudge that remembers earlier batches' spellings.
class JudgePool {
 public:
  // `memory` is for each judge, and there is one for each thread that has used it at once.
  JudgePool(const Classifier& model, ExampleFormat format, std::size_t memory)
      : model_(model), format_(format), memory_(memory) {}

  void judge(const DocumentBatch& batch, std::string_view input, auto visit) const {
    std::unique_ptr<BatchJudge> judge = take();
    judge->judge(batch, input, visit);
    if (batch.text.size() > kUsualBatchBytes) return;  // and give its buffers back
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(judge));
  }

 private:
  static constexpr std::size_t kUsualBatchBytes = std::size_t{2} << 20;

  std::unique_ptr<BatchJudge> take() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<BatchJudge>(model_, format_, memory_);
    std::unique_ptr<BatchJudge> judge = std::move(idle_.back());
    idle_.pop_back();
    return judge;
  }

  const Classifier& model_;
  ExampleFormat format_;
  std::size_t memory_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<BatchJudge>> idle_;
};

}  // namespace gpuidx
