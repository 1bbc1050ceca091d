#include "engine/train/row_joiner.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>

#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// A piece stays in the cache from the first pass over it to the last.
constexpr std::size_t kJoinedPieceBytes = std::size_t{128} << 10;

// Joins grow as the square root of a row's updates, so that a larger text has fewer for each word
// of it. One of two copies misses only half of the updates, and needs fewer. With half of these,
// four ranks solve a twentieth fewer analogies in bench/cluster_training.py.
constexpr double kJoinsPerRootOfUpdates = 1;
constexpr double kShareOfJoinsForTwoCopies = 0.3;

constexpr double kGrowthBetweenMeasures = 1.03;

}  // namespace

RowJoiner::RowJoiner(const Word2vecJob& model, const Word2vecTrainers& trainers, unsigned copies,
                     Cluster& cluster)
    : model_(model),
      trainers_(trainers),
      copies_(copies),
      cluster_(cluster),
      of_input_(model, Word2vecMatrix::kInput, copies),
      of_output_(model, Word2vecMatrix::kOutput, copies),
      changes_(trainers.size()) {
  // With powers of two, a tier is never due without those before it.
  for (WordId first = 0; first < model.shape.words; first = tiers_.back().end) {
    const double joins = std::exp2(std::round(std::log2(joins_of(first))));
    const auto rest = std::views::iota(first + 1, model.shape.words);
    const auto alike = std::ranges::partition_point(
        rest, [&](WordId word) { return joins_of(word) * std::numbers::sqrt2 > joins; });
    tiers_.push_back({first, static_cast<WordId>(first + 1 + (alike - rest.begin())), joins});
  }
}

double RowJoiner::joins_of(WordId word) const {
  const double share = copies_ == 2 ? kShareOfJoinsForTwoCopies : 1;
  return std::max(share * kJoinsPerRootOfUpdates * std::sqrt(model_.updates[word]), 1.0);
}

void RowJoiner::end_step(const Schedule& schedule, std::uint64_t first, std::uint64_t end) {
  const double share = static_cast<double>(end - first) / static_cast<double>(schedule.blocks());
  for (Tier& tier : tiers_) tier.exposure += schedule.rate((first + end) / 2) * share;
  if (schedule.change_by(end) >= measured_at_ * kGrowthBetweenMeasures) {
    measured_at_ = schedule.change_by(end);
    of_input_.measure();
    of_output_.measure();
  }
  const auto is_due = [&](const Tier& tier) {
    return std::floor(tier.joins * schedule.change_by(first)) <
           std::floor(tier.joins * schedule.change_by(end));
  };
  join_tiers(std::ranges::count_if(tiers_, is_due));
}

void RowJoiner::join_all() { join_tiers(tiers_.size()); }

void RowJoiner::join_tiers(std::size_t tiers) {
  const auto piece_rows =
      std::max<WordId>(kJoinedPieceBytes / sizeof(float) / model_.shape.stride(), 1);
  for (Tier& tier : std::span(tiers_).first(tiers)) {
    const double exposure = std::exchange(tier.exposure, 0);
    if (exposure == 0) continue;
    for (WordId first = tier.first; first < tier.end; first += piece_rows) {
      const WordId end = std::min(first + piece_rows, tier.end);
      join_piece(Word2vecMatrix::kInput, first, end, of_input_, exposure);
      join_piece(Word2vecMatrix::kOutput, first, end, of_output_, exposure);
    }
  }
}

void RowJoiner::join_piece(Word2vecMatrix matrix, WordId first, WordId end, RowStiffness& stiffness,
                           double exposure) {
  const std::size_t stride = model_.shape.stride();
  const std::span<float> joined(model_.rows(matrix) + first * stride, (end - first) * stride);
  run_in_parallel(trainers_.size(), trainers_.size(), [&](std::size_t copy) {
    changes_[copy].resize(joined.size());
    float* const change = changes_[copy].data();
    trainers_[copy]->get_rows(matrix, first, changes_[copy]);
#pragma omp simd
    for (std::size_t i = 0; i < joined.size(); ++i) change[i] -= joined[i];
  });
  const std::span<float> sum = changes_.front();
  for (const std::vector<float>& change : std::span(changes_).subspan(1)) {
#pragma omp simd
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += change[i];
  }
  cluster_.sum(sum);

  for (WordId word = first; word < end; ++word) {
    const std::size_t at = (word - first) * stride;
    stiffness.add_changes(sum.subspan(at, stride),
                          static_cast<float>(exposure * model_.updates[word] / copies_),
                          joined.subspan(at, stride));
  }
  run_in_parallel(trainers_.size(), trainers_.size(),
                  [&](std::size_t copy) { trainers_[copy]->put_rows(matrix, first, joined); });
}

}  // namespace gpuidx
