#include "engine/train/word2vec_device.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "engine/train/model_memory.h"
#include "engine/train/word2vec_model.h"

namespace gpuidx {
namespace {

// An estimate, not measured on a GPU: below this, too few warps have work to beat the CPU.
constexpr std::uint64_t kWordsThatRepayGpu = 100'000'000;

constexpr std::uint32_t kSampleWords = 50;
constexpr std::uint32_t kCheckedEntries = 200;
constexpr float kSampleRate = 0.2F;
constexpr float kTolerance = 1e-3F;

// So few windows run in order on any device.
std::vector<float> train_sample(const MakeWord2vec& make, Architecture architecture) {
  std::minstd_rand random;
  std::vector<WordId> entries(kCheckedEntries);
  for (WordId& entry : entries) entry = random() % 20 == 0 ? kBoundary : random() % kSampleWords;
  const WordSampling sampling(std::vector<std::uint64_t>(kSampleWords, 4), 0.005, 1);
  const Word2vecModel model({architecture, kSampleWords, 40, 6, 7}, 1);
  const auto trainer = make(model.job(sampling));
  trainer->train(1, [&](std::uint32_t, auto&) { return TextBlock{entries, 1, kSampleRate}; });
  trainer->fetch();
  return {model.values().begin(), model.values().end()};
}

void require_room_on(const Gpu& gpu, Word2vecShape shape) {
  const auto bytes = [&shape](std::uint64_t words, std::uint64_t dimension) {
    shape.words = words;
    shape.dimension = dimension;
    return Word2vecModel::bytes(shape) + words * WordSampling::kBytesPerWord + kCudaWord2vecBytes;
  };
  require_gpu_holds(shape.words, shape.dimension, bytes, gpu.free_bytes);
}

}  // namespace

void check_word2vec(const MakeWord2vec& device, Architecture architecture) {
  const auto cpu = [](const Word2vecJob& job) { return make_cpu_word2vec(job, 1); };
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= kTolerance; };
  if (!std::ranges::equal(train_sample(device, architecture), train_sample(cpu, architecture),
                          is_close)) {
    throw DeviceError("the GPU's vectors of a sample text differ from the CPU's");
  }
}

GpuSet choose_word2vec_gpus(const Resources& resources, const Word2vecShape& shape,
                            std::uint64_t words) {
  // --threads 1 asks for the same bytes on every run, which a GPU does not give.
  const bool repays = words >= kWordsThatRepayGpu && resources.threads != 1;
  return choose_gpus(resources, repays, [&](const Gpu& gpu) {
    require_room_on(gpu, shape);
    check_word2vec([&](const Word2vecJob& job) { return make_cuda_word2vec(job, gpu); },
                   shape.architecture);
  });
}

}  // namespace gpuidx
