#include "engine/language/network_device.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "engine/language/first_weights.h"
#include "engine/language/network_trainer.h"
#include "engine/language/sentence_scorer.h"

namespace gpuidx {
namespace {

// Estimates, not measured on a GPU: starting CUDA and cuBLAS takes as long as the CPU needs for
// this many multiplications, and cuBLAS keeps this much of the device's memory.
constexpr double kMultiplicationsThatRepayGpu = 3e11;
constexpr std::uint64_t kCublasBytes = std::uint64_t{256} << 20;

// The last window's gradients and loss, which depend on the update before it.
std::vector<float> train_sample_text(Algebra& algebra, CellKind cell) {
  constexpr WindowSize kSize{2, 5};
  const NetworkShape shape{cell, 12, 5};
  const std::vector<std::uint64_t> counts(shape.words, 1);
  const WordStrata strata(counts, 6);
  std::vector<float> state(NetworkTrainer::kStateParts * shape.floats());
  draw_first_weights(shape, counts, 1, state.data());
  NetworkTrainer trainer(algebra, shape, strata, state, kSize);

  std::minstd_rand random;
  TextWindow window{kSize.streams, {}, {}};
  for (std::uint32_t row = 0; row < kSize.rows(); ++row) {
    window.inputs.push_back(random() % shape.words);
    window.targets.push_back(random() % shape.words);
  }
  trainer.find_gradients(window, 0.2F, 1);
  trainer.update({.number = 1, .rate = 0.1F, .clip = 0.1F, .decay = 0.01F});
  trainer.find_gradients(window, 0.2F, 2);
  std::vector<float> results = trainer.fetch_gradients();
  results.push_back(static_cast<float>(trainer.take_loss() / kSize.rows()));
  return results;
}

GpuChoice choose_network_gpu(const Resources& resources, const NetworkShape& shape,
                             std::uint64_t tokens, const std::function<void(std::uint64_t)>& fit) {
  const bool repays = static_cast<double>(tokens) * shape.floats() >= kMultiplicationsThatRepayGpu;
  return choose_gpu(resources, repays, [&](const Gpu& gpu) {
    fit(gpu.free_bytes - std::min<std::uint64_t>(gpu.free_bytes, kCublasBytes));
    check_algebra(*make_cuda_algebra(gpu, Precision::kFull), shape.cell);
  });
}

}  // namespace

void check_algebra(Algebra& device, CellKind cell) {
  constexpr float kTolerance = 1e-4F;
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= kTolerance; };
  if (!std::ranges::equal(train_sample_text(device, cell),
                          train_sample_text(*make_cpu_algebra(1), cell), is_close)) {
    throw DeviceError("the GPU's gradients for a sample text differ from the CPU's");
  }
}

GpuChoice choose_training_gpu(const Resources& resources, const NetworkShape& shape,
                              std::uint64_t tokens, const ModelBytes& device_bytes) {
  return choose_network_gpu(resources, shape, tokens, [&](std::uint64_t free_bytes) {
    require_gpu_holds(shape.words - kFirstWord, shape.hidden, device_bytes, free_bytes, "--hidden");
  });
}

GpuChoice choose_scoring_gpu(const Resources& resources, const NetworkShape& shape,
                             std::uint64_t tokens) {
  return choose_network_gpu(resources, shape, tokens, [&](std::uint64_t free_bytes) {
    if (shape.floats() * sizeof(float) + SentenceScorer::bytes(shape, true) > free_bytes) {
      throw DeviceError("the model does not fit in the GPU's free memory");
    }
  });
}

}  // namespace gpuidx
