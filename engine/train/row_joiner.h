// Keeps the copies of a word2vec model together, while each trains on text of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/train/row_stiffness.h"
#include "engine/train/word2vec_schedule.h"

namespace gpuidx {

using Word2vecTrainers = std::vector<std::unique_ptr<Word2vecTrainer>>;

// To join a row is to add the copies' changes since its last join to the model's row, and to give
// all of them the result. Every rank has the same model. All of this is collective.
class RowJoiner {
 public:
  // The trainers' rows begin as the model's, and are not the model's own. `copies` counts all the
  // ranks' trainers.
  RowJoiner(const Word2vecJob& model, const Word2vecTrainers& trainers, unsigned copies,
            Cluster& cluster);

  // How often the word's rows should be joined in the whole training.
  double joins_of(WordId word) const;

  // Joins the rows that are due in the step from turn `first` to turn `end`.
  void end_step(const Schedule& schedule, std::uint64_t first, std::uint64_t end);

  void join_all();

 private:
  // Words whose rows are joined together.
  struct Tier {
    WordId first;
    WordId end;
    double joins;
    // For each step since its last join, the rate times the step's share of all the blocks.
    double exposure = 0;
  };

  void join_tiers(std::size_t tiers);
  void join_piece(Word2vecMatrix matrix, WordId first, WordId end, RowStiffness& stiffness,
                  double exposure);

  const Word2vecJob model_;
  const Word2vecTrainers& trainers_;
  const unsigned copies_;
  Cluster& cluster_;
  std::vector<Tier> tiers_;  // each joined half as often as the one before, or less
  RowStiffness of_input_;
  RowStiffness of_output_;
  double measured_at_ = 0;  // the schedule's change when those two last looked
  std::vector<std::vector<float>> changes_;
};

}  // namespace gpuidx
