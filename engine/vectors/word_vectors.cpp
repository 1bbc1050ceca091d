#include "engine/vectors/word_vectors.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/common/parallel.h"

namespace gpuidx {

void WordVectors::add(std::string_view word, std::span<const float> values) {
  if (!words_.add(word, 0)) return;
  values_.reserve(std::size_t{size()} * dimension_);
  std::ranges::copy(values, start_of(size() - 1));
}

void WordVectors::normalize(unsigned threads) {
  run_in_parallel(threads, threads, [&](std::size_t part) {
    for (WordId word = size() * part / threads; word < size() * (part + 1) / threads; ++word) {
      gpuidx::normalize({start_of(word), dimension_});
    }
  });
}

double dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               std::multiplies<double>());
}

void normalize(std::span<float> values) {
  const double length = std::sqrt(dot(values, values));
  if (length == 0) return;
  const double scale = 1 / length;
  for (float& value : values) value = static_cast<float>(value * scale);
}

}  // namespace gpuidx
