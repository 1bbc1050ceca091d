// How several trainers share GloVe's model with no change to the result.
//
// A lane is a group of words: the tiles at one place in every stratum. Each trainer has a stretch
// of lanes, and with them their records and their words' rows. In stratum s, lane i also needs the
// rows of context group i + s. So after each stratum, the trainers each hand one group of contexts
// to the trainer before, and no row is ever changed in two places.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/cluster/post.h"
#include "engine/train/glove_model.h"

namespace gpuidx {

struct Lanes {
  std::uint32_t first;
  std::uint32_t end;

  // One of so many parts, of which any but the first may be empty.
  Lanes part(unsigned number, unsigned parts) const {
    const auto cut = [&](unsigned i) { return first + (size() * i + parts - 1) / parts; };
    return {cut(number), cut(number + 1)};
  }
  std::uint32_t size() const { return end - first; }
};

// The rank whose part of all the lanes has this one.
inline unsigned rank_of_lane(std::uint32_t lane, Tiling tiling, unsigned ranks) {
  return lane * ranks >> tiling.group_bits;
}

class GloveRing {
 public:
  struct Seat {
    Lanes lanes;
    std::unique_ptr<GloveTrainer> trainer;
  };

  // The seats are this rank's, and none is empty. Their trainers are all made from `arrays`.
  GloveRing(const GloveRows& rows, const GloveArrays& arrays, std::vector<Seat> seats,
            std::uint32_t stratum, Cluster& cluster);

  const std::vector<Seat>& seats() const { return seats_; }
  std::uint32_t stratum() const { return stratum_; }

  // Collective. Gets ready for the next stratum.
  void turn();

  // Collective. Brings all of the first rank's arrays up to date.
  void collect() const;

 private:
  using Groups = std::vector<RowRange>;

  Lanes lanes_of(unsigned rank) const;
  RowRange contexts_of(std::uint32_t lane) const;
  Groups groups_of(Lanes lanes) const;
  std::vector<std::span<char>> bytes_of(const Groups& groups) const;
  ByteSource source_of(const Groups& groups) const;
  ByteSink sink_for(const Groups& groups) const;

  const GloveRows& rows_;
  const GloveArrays& arrays_;
  std::vector<Seat> seats_;
  std::uint32_t stratum_;
  Cluster& cluster_;
};

}  // namespace gpuidx
