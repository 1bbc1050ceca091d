// A maximum entropy model's weights: a row for each feature, a weight for each label in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace gpuidx {

using LabelId = std::uint16_t;

// Up to here every row is full: it has all the labels, and so needs no list of them.
inline constexpr std::uint32_t kFewLabels = 4;

struct MaxentRows {
  std::uint32_t labels = 0;
  // Both are empty for few labels.
  std::span<const std::uint32_t> starts;  // of each row, and of what would follow the last
  std::span<const LabelId> label_of;      // each weight's, rising within a row

  // `kLabels` is the number of labels if they are few, or else 0.
  template <std::uint32_t kLabels>
  std::size_t start_of(std::uint32_t feature) const {
    return kLabels > 0 ? std::size_t{feature} * kLabels : starts[feature];
  }

  // Calls visit(place, label) for each of a feature's weights.
  template <std::uint32_t kLabels>
  [[gnu::always_inline]] void for_each_weight(std::uint32_t feature, auto visit) const {
    const std::size_t start = start_of<kLabels>(feature);
    const std::size_t size = kLabels > 0 ? kLabels : starts[feature + 1] - start;
    if (kLabels > 0 || size == labels) {
#pragma GCC ivdep
      for (std::size_t label = 0; label < size; ++label) visit(start + label, label);
    } else {
      for (std::size_t place = start; place < start + size; ++place) visit(place, label_of[place]);
    }
  }

  // Calls `job` with that `kLabels`, as an integral_constant.
  [[gnu::always_inline]] decltype(auto) with_width(auto job) const {
    static_assert(kFewLabels == 4);
    if (labels == 2) return job(std::integral_constant<std::uint32_t, 2>());
    if (labels == 3) return job(std::integral_constant<std::uint32_t, 3>());
    if (labels == 4) return job(std::integral_constant<std::uint32_t, 4>());
    return job(std::integral_constant<std::uint32_t, 0>());
  }
};

}  // namespace gpuidx
