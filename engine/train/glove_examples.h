#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/train/cooccurrence_matrix.h"
#include "engine/train/glove_model.h"
#include "engine/train/spool.h"

namespace gpuidx {

// A record with the value x has the weight min(1, (x / x_max) ^ alpha).
struct GloveWeighting {
  double x_max = 100;
  double alpha = 0.75;
};

// Gives this rank's share of the records, in any order, within the resources' memory.
using RecordSource = std::function<void(const CountResources&, const RecordSink&)>;

// A matrix ready to train on: tile after tile, each shuffled, in memory or in a temporary file. Any
// thread may read it. In a cluster each rank has the tiles of its lanes: see glove_ring.h.
class GloveExamples {
 public:
  // Collective. Takes the resources' memory to make, and keeps at most `kept_bytes` of that.
  GloveExamples(const RecordSource& source, const GloveRows& rows, GloveWeighting weighting,
                std::uint64_t seed, CountResources resources, std::uint64_t kept_bytes);

  std::uint64_t size() const { return tile_starts_.back(); }
  std::uint64_t size_on_all_ranks() const { return size_on_all_ranks_; }

  // For any tile, and one past the last.
  std::uint64_t tile_start(std::size_t tile) const { return tile_starts_[tile]; }

  // They last until `buffer` is used again.
  std::span<const GloveExample> read(std::uint64_t first, std::size_t count,
                                     std::vector<GloveExample>& buffer) const {
    return examples_.view(first, count, buffer);
  }

  // A hash of all the ranks' records, by which a checkpoint knows them.
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  Spool examples_;
  std::vector<std::uint64_t> tile_starts_;
  std::uint64_t size_on_all_ranks_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace gpuidx
