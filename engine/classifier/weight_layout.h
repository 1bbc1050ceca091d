#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/classifier/event_set.h"
#include "kernels/cpu/maxent_rows.h"

namespace gpuidx {

// Gives a place to each (feature, label) pair that the events have. A row that would hold many of
// the labels gets them all, since it is then added as a vector.
class WeightLayout {
 public:
  // Throws MemoryLimitError if it needs more than `memory`.
  WeightLayout(const EventSet& set, std::uint64_t memory);

  MaxentRows rows() const { return {labels_, starts_, label_of_}; }
  std::size_t size() const { return size_; }
  std::uint64_t bytes() const { return starts_.size() * 4 + label_of_.size() * sizeof(LabelId); }

  // Of a feature's row, or of what would follow the last.
  std::size_t start_of(std::uint32_t feature) const {
    return starts_.empty() ? std::size_t{feature} * labels_ : starts_[feature];
  }

  // Of a pair that the events have.
  std::size_t place_of(std::uint32_t feature, std::uint32_t label) const {
    return starts_.empty() ? start_of(feature) + label : place_in_row(feature, label);
  }

 private:
  std::size_t place_in_row(std::uint32_t feature, std::uint32_t label) const;

  std::uint32_t labels_;
  std::size_t size_;
  std::vector<std::uint32_t> starts_;
  std::vector<LabelId> label_of_;
};

}  // namespace gpuidx
