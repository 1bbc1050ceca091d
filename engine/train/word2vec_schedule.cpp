#include "engine/train/word2vec_schedule.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/train/raw_bytes.h"

namespace gpuidx {
namespace {

// The rate falls from block to block, so a small corpus gets small blocks.
constexpr std::uint64_t kFewestBlocks = 128;
constexpr std::uint64_t kSmallestBlock = 1024;
constexpr double kLowestRateShare = 1e-4;
constexpr double kChangePower = 0.7;

static_assert(TextBlock::kMostEntries / 2 <= Corpus::kLargestBlock);

}  // namespace

Schedule::Schedule(const Corpus& corpus, const TrainingOptions& options)
    : corpus_(corpus),
      options_(options),
      block_size_(std::clamp<std::uint64_t>(corpus.size() / kFewestBlocks, kSmallestBlock,
                                            TextBlock::kMostEntries / 2)),
      epoch_blocks_(corpus.block_count(block_size_)) {}

double Schedule::rate(std::uint64_t turn) const {
  const double left = 1 - (static_cast<double>(turn) + 0.5) / static_cast<double>(blocks());
  return options_.learning_rate * std::max(left, kLowestRateShare);
}

TextBlock Schedule::block(std::uint64_t turn, std::span<const WordId> entries) const {
  return {entries, mix_bits(epoch_key(turn) ^ number(turn)), static_cast<float>(rate(turn))};
}

double Schedule::change_by(std::uint64_t turn) const {
  const double done = std::min(static_cast<double>(turn) / static_cast<double>(blocks()), 1.0);
  const double share_of_rates = done * (2 - done);
  return std::pow(share_of_rates, kChangePower);
}

std::uint64_t Schedule::epoch_key(std::uint64_t turn) const {
  return mix_bits(mix_bits(options_.seed) + turn / epoch_blocks_);
}

std::uint64_t Schedule::number(std::uint64_t turn) const {
  return Permutation(epoch_blocks_, epoch_key(turn))[turn % epoch_blocks_];
}

StepBlocks::StepBlocks(const Schedule& schedule, std::uint64_t first,
                       std::vector<std::uint64_t> shares, Cluster& cluster)
    : schedule_(schedule) {
  const std::uint64_t end = first + std::reduce(shares.begin(), shares.end());
  std::vector<std::uint64_t> surplus;
  for (std::uint64_t turn = first; turn < end; ++turn) {
    const unsigned holder = schedule.holder(turn);
    if (shares[holder] == 0) {
      surplus.push_back(turn);
      continue;
    }
    --shares[holder];
    if (holder == cluster.rank()) blocks_.push_back({turn, true, {}});
  }
  if (surplus.empty()) return;

  // In a parcel, each block's entries follow their number.
  std::vector<std::string> outgoing(cluster.size());
  std::vector<std::uint64_t> awaited;
  std::vector<WordId> buffer;
  for (unsigned taker = 0; const std::uint64_t turn : surplus) {
    while (shares[taker] == 0) ++taker;
    --shares[taker];
    if (taker == cluster.rank()) awaited.push_back(turn);
    if (schedule.holder(turn) != cluster.rank()) continue;
    const std::span<const WordId> entries = schedule.entries(turn, buffer);
    const std::array size{static_cast<WordId>(entries.size())};
    outgoing[taker].append(as_chars(std::span(size))).append(as_chars(entries));
  }
  parcels_ = cluster.all_to_all(outgoing);

  std::vector<const WordId*> unread;
  for (const std::string& parcel : parcels_) unread.push_back(as_array<WordId>(parcel).data());
  for (const std::uint64_t turn : awaited) {
    const WordId*& next = unread[schedule.holder(turn)];
    blocks_.push_back({turn, false, {next + 1, *next}});
    next += 1 + *next;
  }
}

TextBlock StepBlocks::read(std::size_t i, std::vector<WordId>& buffer) const {
  const Block& block = blocks_[i];
  return schedule_.block(block.turn,
                         block.is_held ? schedule_.entries(block.turn, buffer) : block.received);
}

}  // namespace gpuidx
