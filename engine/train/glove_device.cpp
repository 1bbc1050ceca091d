#include "engine/train/glove_device.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/train/glove_model.h"
#include "kernels/inverter.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kSampleWords = 24;
constexpr std::uint32_t kSampleDimension = 37;
constexpr float kSampleRate = 0.05F;
constexpr std::uint32_t kSampleRounds = 3;
constexpr float kTolerance = 1e-3F;

// No two examples of a round share a row, so the result does not depend on their order.
std::vector<float> train_sample(const MakeGloveTrainer& make) {
  const GloveRows rows(kSampleWords);
  const GloveModel model(rows, kSampleDimension, 1);
  const GloveArrays& arrays = model.arrays();
  // Values as large as a trained model's show any mistake in the vectors' update.
  for (std::uint32_t row = 0; row < arrays.rows; ++row) {
    for (std::uint32_t i = 0; i < kSampleDimension; ++i) arrays.vector(row)[i] *= kSampleDimension;
  }
  const auto trainer = make(arrays, kSampleRate, kSampleWords / 2);
  std::vector<float> results;
  for (std::uint32_t round = 0; round < kSampleRounds; ++round) {
    std::vector<GloveExample> examples(kSampleWords);
    for (WordId word = 0; word < kSampleWords; ++word) {
      examples[word] = {rows.word_row(word), rows.context_row((word + round) % kSampleWords),
                        static_cast<float>(word % 5), 1.0F / static_cast<float>(1 + word % 3)};
    }
    results.push_back(static_cast<float>(trainer->train(examples)));
  }
  trainer->fetch_rows({0, arrays.rows});
  results.insert(results.end(), arrays.vectors, arrays.vectors + arrays.vector_floats());
  results.insert(results.end(), arrays.biases, arrays.biases + arrays.bias_floats());
  return results;
}

}  // namespace

void check_glove_trainer(const MakeGloveTrainer& device) {
  const auto on_cpu = [](const GloveArrays& arrays, float rate, std::uint32_t /*concurrency*/) {
    return make_cpu_glove_trainer(arrays, rate);
  };
  const auto is_close = [](float a, float b) {
    return std::abs(a - b) <= kTolerance * (1 + std::abs(b));
  };
  if (!std::ranges::equal(train_sample(device), train_sample(on_cpu), is_close)) {
    throw DeviceError("the GPU's GloVe vectors of a sample differ from the CPU's");
  }
}

}  // namespace gpuidx
