// Generalized Iterative Scaling on many threads. Each sums the model's expectations over the
// events that it takes, in its own copy, and the copies are joined after the pass: no locks, no
// atomics. The sums are integers, so the weights do not depend on the number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/classifier/event_set.h"
#include "engine/classifier/weight_layout.h"
#include "kernels/common/team.h"
#include "kernels/cpu/gis_steps.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

struct GisSettings {
  double sigma = 0;  // the standard deviation of a Gaussian prior on each weight; 0 for none
  bool has_momentum = false;
};

// How well some weights fit the events.
struct GisFit {
  double log_likelihood = 0;
  double objective = 0;  // that, less the prior's penalty
  std::uint64_t correct = 0;
};

class Gis {
 public:
  // It uses the threads that fit in `memory` and have enough to do. Throws MemoryLimitError.
  Gis(const EventSet& set, GisSettings settings, unsigned threads, std::uint64_t memory);

  unsigned threads() const { return team_.size(); }
  MaxentRows rows() const { return layout_.rows(); }
  std::span<const double> weights() const { return {weights_.data(), layout_.size()}; }

  // Returns the fit of the weights that it began with.
  GisFit iterate();

 private:
  // What one thread has to itself.
  struct Share {
    HugeArray<std::int64_t> sums;
    HugeArray<double> scratch;
  };

  unsigned threads_within(unsigned threads, std::uint64_t memory) const;
  void observe();
  void choose_fixed_point();
  void cut_into_blocks();
  GisFit expect();
  double scale();

  const EventSet& set_;
  const GisSettings settings_;
  const WeightLayout layout_;
  Team team_;
  HugeArray<double> weights_;
  HugeArray<double> observed_;
  HugeArray<double> last_stepped_;
  HugeArray<double> ones_;
  FixedPoint fixed_;
  double largest_sum_ = 0;
  std::vector<EventBlock> blocks_;
  std::vector<Share> shares_;
  double iterations_ = 0;
};

}  // namespace gpuidx
