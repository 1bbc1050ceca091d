// How to add up the changes that several copies of a word2vec model made to one row.
//
// Along a direction in which the loss has the curvature h, m updates at the rate r take a row a
// share 1 - exp(-x) of the way to its best place, where x = m r h. One model, given the updates of
// all n copies, would have gone 1 - exp(-n x) of the way. The copies train at b times its rate, so
// the sum of their changes is weighed by
//
//   (1 - exp(-n x)) / (n (1 - exp(-b x)))
//
// That sums the updates of a row that has barely moved, and averages the copies of one that each
// took all the way.
//
// The curvature is in proportion to the mean square of the other matrix's rows in that direction,
// and along a few axes that is many times what it is elsewhere. One weight for a whole row would
// overshoot along those, or waste most of the training. So each axis has its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "kernels/word2vec_trainer.h"

namespace gpuidx {

// The b above. Between joins a copy stands in for the others, whose updates it does not see.
inline double rate_boost(unsigned copies) { return std::min(std::sqrt(copies), 2.0); }

class RowStiffness {
 public:
  // For the rows of one of the model's matrices.
  RowStiffness(const Word2vecJob& model, Word2vecMatrix matrix, unsigned copies);

  // Follows the model as it changes.
  void measure();

  // Adds the weighed sum of the copies' changes to the row. `exposure` is the m r above. It is
  // quickest if that changes little from call to call.
  void add_changes(std::span<const float> sum, float exposure, std::span<float> row);

 private:
  struct Axis {
    std::vector<float> direction;  // of length 1, at right angles to the others
    float square = 0;              // the mean, of the sampled rows along it
    float weight = 1;
  };

  void turn_towards_rows(Axis& axis, std::span<const Axis> earlier, float inertia) const;
  float mean_square_along(std::span<const float> direction) const;
  void weigh(float exposure);

  Word2vecShape shape_;
  unsigned copies_;
  float curvature_per_square_;
  std::vector<const float*> sample_;  // of the other matrix's rows, by their words' frequency
  std::vector<Axis> axes_;
  Axis elsewhere_;
  float weighed_exposure_ = 0;
};

}  // namespace gpuidx
