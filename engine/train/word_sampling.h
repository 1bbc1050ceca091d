// How often word2vec keeps each word, and how often it draws each as noise.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/word2vec_rules.h"

namespace gpuidx {

struct WordSampling {
  // The most that making one takes for each word.
  static constexpr std::uint64_t kBytesPerWord = 28;

  // `counts` are by falling count, and not 0. A `sample` of 0 keeps every word.
  WordSampling(std::span<const std::uint64_t> counts, double sample, std::uint32_t epochs);

  // These are described in Word2vecJob.
  std::vector<std::uint32_t> keep_up_to;
  std::vector<NoiseColumn> noise;
  std::vector<float> updates;
  double windows = 0;
};

}  // namespace gpuidx
