#include "engine/train/pair_device.h"

#include <algorithm>
#include <mutex>
#include <random>
#include <utility>
#include <vector>

#include "kernels/common/parallel.h"
#include "kernels/gpu.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kSampleWordBits = 12;
constexpr std::uint32_t kSampleEntries = 8000;
constexpr std::uint32_t kSampleLine = 40;

MakePairCounter counter_on(const Gpu& gpu) {
  return [gpu](const PairCounterOptions& options) { return make_cuda_pair_counter(options, gpu); };
}

class CounterPool final : public PairCounter {
 public:
  CounterPool(const PairCounterOptions& options, const std::vector<Gpu>& gpus)
      : bands_held_(gpus.size()) {
    for (const Gpu& gpu : gpus) counters_.push_back(make_cuda_pair_counter(options, gpu));
  }

  void load(const PairChunk& chunk) override {
    run_in_parallel(counters_.size(), counters_.size(),
                    [&](std::size_t gpu) { counters_[gpu]->load(chunk); });
  }

  // A GPU is free again once cells come from it. After a failure nothing more is counted.
  void count(Band band, unsigned worker, const CellSink& sink) override {
    const std::size_t gpu = take_least_busy();
    bool is_held = true;
    const auto let_go = [&] {
      if (!std::exchange(is_held, false)) return;
      const std::lock_guard lock(mutex_);
      --bands_held_[gpu];
    };
    counters_[gpu]->count(band, worker, [&](std::span<const Cell> cells) {
      let_go();
      sink(cells);
    });
    let_go();
  }

 private:
  // Equally busy ones take turns.
  std::size_t take_least_busy() {
    const std::lock_guard lock(mutex_);
    const unsigned fewest = std::ranges::min(bands_held_);
    do {
      last_taken_ = (last_taken_ + 1) % bands_held_.size();
    } while (bands_held_[last_taken_] != fewest);
    ++bands_held_[last_taken_];
    return last_taken_;
  }

  std::vector<std::unique_ptr<PairCounter>> counters_;
  std::mutex mutex_;
  std::vector<unsigned> bands_held_;
  std::size_t last_taken_ = 0;
};

// The frequent words' rows are dense, and the others' sparse. The sums carry past 32 bits.
std::vector<Cell> count_sample(const MakePairCounter& make) {
  constexpr std::uint32_t kWords = 1U << kSampleWordBits;
  std::minstd_rand random;
  std::vector<WordId> entries(kSampleEntries);
  for (WordId& entry : entries) {
    const std::uint32_t rarity = random() % (kSampleWordBits + 1);
    entry = random() % kSampleLine == 0 ? kBoundary : random() % (1U << rarity);
  }
  const auto counter =
      make({kWords, {std::uint64_t{1} << 40, std::uint64_t{3} << 30, 20, 15, 12}, 1});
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

PairDevice pair_device(const GpuSet& gpus) {
  if (gpus.gpus.empty()) return {};
  const auto make = [all = gpus.gpus](const PairCounterOptions& options) {
    return std::make_unique<CounterPool>(options, all);
  };
  return {make, gpus.batch_bytes(std::ranges::min(gpus.gpus, {}, &Gpu::free_bytes)),
          static_cast<unsigned>(gpus.gpus.size())};
}

void check_pair_counter(const MakePairCounter& device) {
  if (count_sample(device) != count_sample(make_cpu_pair_counter)) {
    throw DeviceError("the GPU's co-occurrences of a sample text differ from the CPU's");
  }
}

void check_pair_counter(const Gpu& gpu) { check_pair_counter(counter_on(gpu)); }

}  // namespace gpuidx
