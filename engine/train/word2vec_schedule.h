#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/train/corpus.h"
#include "engine/train/training_run.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

// Each epoch takes the corpus's blocks in another order, at a rate that falls towards zero. A
// block's place in all the epochs is its turn. Nothing here depends on the number of ranks.
class Schedule {
 public:
  Schedule(const Corpus& corpus, const TrainingOptions& options);

  std::uint64_t blocks() const { return epoch_blocks_ * options_.epochs; }
  std::uint64_t left_in_epoch(std::uint64_t turn) const {
    return epoch_blocks_ - turn % epoch_blocks_;
  }

  // The rank whose part of the corpus has the block, and which alone may ask for its entries.
  unsigned holder(std::uint64_t turn) const { return corpus_.holder(number(turn) * block_size_); }
  std::span<const WordId> entries(std::uint64_t turn, std::vector<WordId>& buffer) const {
    return corpus_.block(number(turn), block_size_, buffer);
  }

  double rate(std::uint64_t turn) const;
  TextBlock block(std::uint64_t turn, std::span<const WordId> entries) const;

  // Goes from 0 to 1 about as the vectors change: fast at first, when they are small and the rate
  // is high.
  double change_by(std::uint64_t turn) const;

 private:
  std::uint64_t epoch_key(std::uint64_t turn) const;
  std::uint64_t number(std::uint64_t turn) const;

  const Corpus& corpus_;
  const TrainingOptions& options_;
  std::uint64_t block_size_;
  std::uint64_t epoch_blocks_;
};

// One rank's blocks in a step. It trains on those that it holds, and a rank that holds more than
// its share sends the rest to ranks that hold fewer.
class StepBlocks {
 public:
  // Collective. The step begins at turn `first`, and `shares` has each rank's number of blocks.
  StepBlocks(const Schedule& schedule, std::uint64_t first, std::vector<std::uint64_t> shares,
             Cluster& cluster);

  std::size_t size() const { return blocks_.size(); }

  // Any thread may call it.
  TextBlock read(std::size_t i, std::vector<WordId>& buffer) const;

 private:
  struct Block {
    std::uint64_t turn;
    bool is_held;
    std::span<const WordId> received;
  };

  const Schedule& schedule_;
  std::vector<Block> blocks_;
  std::vector<std::string> parcels_;
};

}  // namespace gpuidx
