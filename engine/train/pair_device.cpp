#include "engine/train/pair_device.h"

#include <random>
#include <vector>

#include "kernels/gpu.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kSampleWordBits = 12;
constexpr std::uint32_t kSampleEntries = 8000;
constexpr std::uint32_t kSampleLine = 40;

MakePairCounter counter_on(const Gpu& gpu) {
  return [gpu](const PairCounterOptions& options) { return make_cuda_pair_counter(options, gpu); };
}

// The frequent words' rows are dense, and the others' sparse.
std::vector<Cell> count_sample(const MakePairCounter& make) {
  constexpr std::uint32_t kWords = 1U << kSampleWordBits;
  std::minstd_rand random;
  std::vector<WordId> entries(kSampleEntries);
  for (WordId& entry : entries) {
    const std::uint32_t rarity = random() % (kSampleWordBits + 1);
    entry = random() % kSampleLine == 0 ? kBoundary : random() % (1U << rarity);
  }
  const auto counter = make({kWords, {std::uint64_t{1} << 40, 30, 20, 15, 12}, 1});
  counter->load({entries, 2, kSampleEntries - 2});
  std::vector<Cell> cells;
  for (const Band band : {Band{0, 3}, Band{3, kWords}}) {
    counter->count(band, 0, [&](std::span<const Cell> batch) {
      cells.insert(cells.end(), batch.begin(), batch.end());
    });
  }
  return cells;
}

}  // namespace

PairDevice pair_device(const GpuChoice& choice) {
  if (!choice.gpu) return {};
  return {counter_on(*choice.gpu), choice.gpu->free_bytes / 4 * 3};
}

void check_pair_counter(const MakePairCounter& device) {
  if (count_sample(device) != count_sample(make_cpu_pair_counter)) {
    throw DeviceError("the GPU's co-occurrences of a sample text differ from the CPU's");
  }
}

void check_pair_counter(const Gpu& gpu) { check_pair_counter(counter_on(gpu)); }

}  // namespace gpuidx
