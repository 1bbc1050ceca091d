#include "engine/train/word2vec_steps.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>

#include "engine/cluster/exchange.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// An untrained model's loss is ln 2. Vectors that are this sure and wrong are growing without end.
constexpr double kDivergedLoss = 5;

// Cuts `total` into parts that are in proportion to the weights.
std::vector<std::uint64_t> apportion(std::uint64_t total, std::span<const std::uint64_t> weights) {
  const std::uint64_t all = std::reduce(weights.begin(), weights.end());
  std::vector<std::uint64_t> parts;
  for (std::uint64_t before = 0; const std::uint64_t weight : weights) {
    parts.push_back(total * (before + weight) / all - total * before / all);
    before += weight;
  }
  return parts;
}

// Of n trainers, each takes every n-th block.
TrainingStep train_blocks(const StepBlocks& blocks, const Word2vecTrainers& trainers,
                          double boost) {
  const std::size_t count = std::min(trainers.size(), blocks.size());
  std::atomic<std::uint64_t> words = 0;
  std::vector<Loss> losses(count);
  run_in_parallel(count, count, [&](std::size_t trainer) {
    const auto read = [&](std::uint32_t i, std::vector<WordId>& buffer) {
      TextBlock block = blocks.read(i * count + trainer, buffer);
      block.rate *= static_cast<float>(boost);
      words += block.entries.size() - std::ranges::count(block.entries, kBoundary);
      return block;
    };
    losses[trainer] = trainers[trainer]->train((blocks.size() - trainer + count - 1) / count, read);
  });
  const Loss loss = std::reduce(losses.begin(), losses.end());
  return {blocks.size(), words, loss.sum, loss.terms};
}

}  // namespace

void train_word2vec_steps(const Schedule& schedule, const Word2vecJob& model,
                          const Word2vecTrainers& trainers, unsigned threads, TrainingRun& run) {
  Cluster& cluster = run.cluster();
  const std::vector<std::uint64_t> copies_of = gather<std::uint64_t>(cluster, trainers.size());
  const std::uint64_t copies = std::reduce(copies_of.begin(), copies_of.end());
  std::optional<RowJoiner> joiner;
  if (copies > 1) joiner.emplace(model, trainers, copies, cluster);
  const auto fetch = [&] { joiner ? joiner->join_all() : trainers.front()->fetch(); };

  // A step is as long as it can be before the most frequent word is due to be joined.
  const std::uint64_t most = copies * std::ranges::min(gather(cluster, trainers[0]->step_blocks()));
  const std::uint64_t least = std::min(copies * std::ranges::min(gather(cluster, threads)), most);
  const auto step_size = [&](std::uint64_t turn) {
    if (!joiner) return most;
    const double due = schedule.change_by(turn) + 1 / joiner->joins_of(0);
    std::uint64_t size = least;
    while (size + least <= most && schedule.change_by(turn + size + least) <= due) size += least;
    return size;
  };

  for (std::uint64_t turn = 0; (turn = run.position().blocks) < schedule.blocks();) {
    const std::uint64_t size = std::min(step_size(turn), schedule.left_in_epoch(turn));
    const StepBlocks blocks(schedule, turn, apportion(size, copies_of), cluster);
    const TrainingStep step =
        sum_over_ranks(cluster, train_blocks(blocks, trainers, rate_boost(copies)));
    if (step.loss > kDivergedLoss * static_cast<double>(step.loss_terms)) run.diverged();
    if (joiner) joiner->end_step(schedule, turn, turn + size);
    run.finish_step(step, fetch);
  }
  fetch();
}

}  // namespace gpuidx
