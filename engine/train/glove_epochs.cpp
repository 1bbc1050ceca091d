#include "engine/train/glove_epochs.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engine/train/glove_ring.h"
#include "kernels/common/glove_rules.h"
#include "kernels/common/parallel.h"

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
    const std::size_t count = std::min<std::uint64_t>(block, end - first);
    cost += trainer.train_recurring(examples.read(first, count, buffer), first);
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

std::vector<GloveRing::Seat> make_seats(const GloveEpochs& job, Lanes lanes) {
  const float rate = job.options.learning_rate;
  std::vector<GloveRing::Seat> seats;
  if (job.gpus.empty() && lanes.size() > 0) {
    seats.push_back({lanes, make_cpu_glove_trainer(job.model.arrays(), rate)});
  }
  const auto gpus = std::min<unsigned>(job.gpus.size(), lanes.size());
  for (unsigned gpu = 0; gpu < gpus; ++gpu) {
    // A row has at most one example for each word.
    const std::uint64_t concurrency = std::clamp<std::uint64_t>(
        kExamplesAtBusiestRow * job.examples.size() / gpus / job.rows.words(), 1, kMostConcurrency);
    seats.push_back({lanes.part(gpu, gpus),
                     job.gpus[gpu](job.model.arrays(), rate,
                                   job.options.resources.threads == 1 ? 1 : concurrency)});
  }
  return seats;
}

// Returns the sum of the costs of this rank's tiles.
double train_stratum(const GloveEpochs& job, const GloveRing& ring, Lanes lanes) {
  const std::size_t first_tile = ring.stratum() * job.rows.tiling().groups();
  const auto& seats = ring.seats();
  std::vector<double> costs(lanes.size());
  if (job.gpus.empty()) {
    run_in_parallel(lanes.size(), job.threads, [&](std::size_t i) {
      const std::size_t tile = first_tile + lanes.first + i;
      costs[i] =
          train_range(*seats.front().trainer, job.examples, tile, tile + 1, GloveEpochs::kCpuBlock);
    });
  } else {
    run_in_parallel(seats.size(), seats.size(), [&](std::size_t i) {
      costs[i] = train_range(*seats[i].trainer, job.examples, first_tile + seats[i].lanes.first,
                             first_tile + seats[i].lanes.end, GloveEpochs::kGpuBlock);
    });
  }
  return std::accumulate(costs.begin(), costs.end(), 0.0);
}

}  // namespace

void GloveEpochs::train(TrainingRun& run) const {
  Cluster& cluster = run.cluster();
  const std::uint32_t groups = rows.tiling().groups();
  const Lanes lanes = Lanes{0, groups}.part(cluster.rank(), cluster.size());
  GloveRing ring(rows, model.arrays(), make_seats(*this, lanes), run.position().blocks % groups,
                 cluster);
  while (run.position().blocks < std::uint64_t{groups} * options.epochs) {
    const std::size_t first = ring.stratum() * groups;
    const std::uint64_t count = examples.tile_start(first + groups) - examples.tile_start(first);
    TrainingStep step =
        sum_over_ranks(cluster, {0, count, train_stratum(*this, ring, lanes), count});
    step.blocks = 1;
    ring.turn();
    run.finish_step(step, [&] { ring.collect(); });
  }
  ring.collect();
  if (cluster.is_first() && is_ruined(model, examples)) run.diverged();
}

}  // namespace gpuidx
