#include "engine/train/glove_epochs.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/common/glove_rules.h"
#include "kernels/common/parallel.h"
#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

// A GPU takes enough examples at once for this many to be on its busiest row, on average.
constexpr std::uint64_t kExamplesAtBusiestRow = 4;
constexpr std::uint64_t kMostConcurrency = 1U << 14;

constexpr std::uint64_t kSampleStretches = 16;
constexpr std::uint64_t kSampleStretch = 512;
// A first step on the biases alone overshoots by as much as it had to go, and more may follow.
constexpr double kWorstCostRatio = 10;

double train_range(GloveTrainer& trainer, const GloveExamples& examples, std::size_t first_tile,
                   std::size_t end_tile, std::size_t block) {
  std::vector<GloveExample> buffer;
  double cost = 0;
  const std::uint64_t end = examples.tile_start(end_tile);
  for (std::uint64_t first = examples.tile_start(first_tile); first < end; first += block) {
    cost +=
        trainer.train(examples.read(first, std::min<std::uint64_t>(block, end - first), buffer));
  }
  return cost;
}

// AdaGrad's steps shrink as its gradients grow, so a model can be ruined and still be finite. It is
// if it fits a sample far worse than a model of zeros would.
bool is_ruined(const GloveModel& model, const GloveExamples& examples) {
  std::vector<GloveExample> buffer;
  double cost = 0;
  double allowed = 0;
  for (std::uint64_t stretch = 0; stretch < kSampleStretches; ++stretch) {
    const std::uint64_t first = examples.size() * stretch / kSampleStretches;
    const std::uint64_t end = examples.size() * (stretch + 1) / kSampleStretches;
    for (const auto& example :
         examples.read(first, std::min(kSampleStretch, end - first), buffer)) {
      cost += model.cost_of(example);
      allowed += kWorstCostRatio * glove_error(0, 0, example.log_value, example.weight).cost;
      allowed += example.weight;
    }
  }
  return !(cost <= allowed);
}

}  // namespace

void GloveEpochs::train(TrainingRun& run) const {
  // A row has at most one example for each word.
  const std::uint64_t concurrency = std::clamp<std::uint64_t>(
      kExamplesAtBusiestRow * examples.size() / rows.words(), 1, kMostConcurrency);
  const std::unique_ptr<GloveTrainer> trainer =
      make_gpu_trainer ? make_gpu_trainer(model.arrays(), options.learning_rate,
                                          options.resources.threads == 1 ? 1 : concurrency)
                       : make_cpu_glove_trainer(model.arrays(), options.learning_rate);

  const std::uint32_t groups = rows.tiling().groups();
  std::vector<double> costs(groups);
  for (std::uint64_t step = run.position().blocks; step < std::uint64_t{groups} * options.epochs;
       ++step) {
    const Permutation strata(groups, mix_bits(options.seed) + step / groups);
    const std::size_t first = strata[step % groups] * groups;
    if (make_gpu_trainer) {
      costs.front() = train_range(*trainer, examples, first, first + groups, kGpuBlock);
    } else {
      run_in_parallel(groups, threads, [&](std::size_t i) {
        costs[i] = train_range(*trainer, examples, first + i, first + i + 1, kCpuBlock);
      });
    }
    const std::uint64_t count = examples.tile_start(first + groups) - examples.tile_start(first);
    run.finish_step({1, count, std::accumulate(costs.begin(), costs.end(), 0.0), count},
                    [&] { trainer->fetch(); });
  }
  trainer->fetch();
  if (is_ruined(model, examples)) run.diverged();
}

}  // namespace gpuidx
