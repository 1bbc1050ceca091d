#include "engine/classifier/weight_layout.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

namespace gpuidx {
namespace {

constexpr std::uint32_t kLabelsPerSeenLabel = 4;  // in a row that is filled up

using FeatureList = std::span<const std::uint32_t>;

// Calls visit(feature, label) once for each pair, by rising label.
void for_each_pair(const std::vector<std::vector<FeatureList>>& events_by_label,
                   std::size_t features, auto visit) {
  std::vector<LabelId> last_label(features, kMostLabels);
  for (std::size_t label = 0; label < events_by_label.size(); ++label) {
    for (const FeatureList event : events_by_label[label]) {
      for (const std::uint32_t feature : event) {
        if (last_label[feature] == label) continue;
        last_label[feature] = label;
        visit(feature, label);
      }
    }
  }
}

}  // namespace

WeightLayout::WeightLayout(const EventSet& set, std::uint64_t memory)
    : labels_(set.labels.size()), size_(set.keys.size() * labels_) {
  if (labels_ <= kFewLabels) return;
  const std::size_t features = set.keys.size();
  std::vector<std::vector<FeatureList>> events_by_label(labels_);
  set.for_each([&](const MaxentEvent& event, std::size_t first) {
    events_by_label[event.label].emplace_back(&set.features[first], event.size);
  });

  std::vector<LabelId> sizes(features);
  for_each_pair(events_by_label, features, [&](std::uint32_t row, auto) { ++sizes[row]; });
  size_ = 0;
  starts_.reserve(features + 1);
  for (const std::uint32_t seen : sizes) {
    starts_.push_back(size_);
    size_ += seen * kLabelsPerSeenLabel >= labels_ ? labels_ : seen;
  }
  starts_.push_back(size_);
  if (size_ > std::numeric_limits<std::uint32_t>::max() || size_ * sizeof(double) > memory) {
    refuse_for_memory(set.examples);
  }

  label_of_.resize(size_);
  std::ranges::fill(sizes, 0);
  for_each_pair(events_by_label, features, [&](std::uint32_t row, LabelId label) {
    label_of_[starts_[row] + sizes[row]++] = label;
  });
  for (std::size_t row = 0; row < features; ++row) {
    const auto labels = label_of_.begin() + starts_[row];
    if (starts_[row + 1] - starts_[row] == labels_) std::iota(labels, labels + labels_, 0);
  }
}

std::size_t WeightLayout::place_in_row(std::uint32_t feature, std::uint32_t label) const {
  const std::uint32_t begin = starts_[feature];
  const std::uint32_t end = starts_[feature + 1];
  if (end - begin == labels_) return begin + label;
  return std::lower_bound(label_of_.begin() + begin, label_of_.begin() + end, label) -
         label_of_.begin();
}

}  // namespace gpuidx
