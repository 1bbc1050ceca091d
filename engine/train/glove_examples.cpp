#include "engine/train/glove_examples.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/cluster/exchange.h"
#include "engine/train/glove_ring.h"
#include "engine/train/record_post.h"
#include "kernels/common/permutation.h"

namespace gpuidx {

GloveExamples::GloveExamples(const RecordSource& source, const GloveRows& rows,
                             GloveWeighting weighting, std::uint64_t seed, CountResources resources,
                             std::uint64_t kept_bytes)
    : examples_(resources.folder, std::min(kept_bytes, resources.memory / 4)),
      tile_starts_(rows.tiling().groups() * rows.tiling().groups() + 1) {
  const Tiling tiling = rows.tiling();
  const std::uint64_t quarter = resources.memory / 4;
  RecordShuffler shuffler(tiling, seed, resources.folder, quarter);
  resources.memory -= quarter;
  const auto take = [&](std::span<const CooccurrenceRecord> records) {
    for (const CooccurrenceRecord& record : records) {
      ++tile_starts_[tiling.tile_of(record)];
      fingerprint_ +=
          mix_bits(mix_bits(record.pair()) ^ std::bit_cast<std::uint64_t>(record.value));
    }
    shuffler.add(records);
  };
  const auto rank_of = [tiling,
                        ranks = resources.cluster.size()](const CooccurrenceRecord& record) {
    return rank_of_lane(tiling.group_of(record.word), tiling, ranks);
  };
  deal_records(
      resources.cluster, [&](const RecordSink& out) { source(resources, out); }, rank_of, take);
  std::exclusive_scan(tile_starts_.begin(), tile_starts_.end(), tile_starts_.begin(),
                      std::uint64_t{0});
  const std::array mine{size(), std::exchange(fingerprint_, 0)};
  for (const auto& [records, fingerprint] : gather(resources.cluster, mine)) {
    size_on_all_ranks_ += records;
    fingerprint_ += fingerprint;
  }

  const double log_x_max = std::log(weighting.x_max);
  const auto encode = [&](std::span<const CooccurrenceRecord> records, ByteWriter& bytes) {
    constexpr std::uint32_t kFirst = CooccurrenceRecord::kFirstWord;
    std::array<GloveExample, RecordShuffler::kBatch> examples;
    for (std::size_t i = 0; const CooccurrenceRecord& record : records) {
      const double log_value = std::log(record.value);
      const auto log_weight =
          static_cast<float>(weighting.alpha * std::min(log_value - log_x_max, 0.0));
      examples[i++] = {rows.word_row(record.word - kFirst),
                       rows.context_row(record.context - kFirst), static_cast<float>(log_value),
                       std::exp(log_weight)};
    }
    bytes.bytes(as_chars(std::span(examples).first(records.size())));
  };
  const auto keep = [this](std::string_view bytes) { examples_.append(bytes); };
  shuffler.write(2 * quarter, resources.threads, encode, keep, resources.progress);
}

}  // namespace gpuidx
