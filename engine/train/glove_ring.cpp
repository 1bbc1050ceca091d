#include "engine/train/glove_ring.h"

#include <algorithm>
#include <utility>

namespace gpuidx {

GloveRing::GloveRing(const GloveRows& rows, const GloveArrays& arrays, std::vector<Seat> seats,
                     std::uint32_t stratum, Cluster& cluster)
    : rows_(rows),
      arrays_(arrays),
      seats_(std::move(seats)),
      stratum_(stratum),
      cluster_(cluster) {}

void GloveRing::turn() {
  const Tiling tiling = rows_.tiling();
  const Lanes mine = lanes_of(cluster_.rank());
  const bool has_all = mine.size() == tiling.groups();
  const bool is_alone = has_all && seats_.size() == 1;
  if (!is_alone) {
    for (const Seat& seat : seats_) seat.trainer->fetch_rows(contexts_of(seat.lanes.first));
  }
  if (cluster_.size() > 1) {
    const bool hands_on = !has_all && mine.size() > 0;
    const std::uint32_t lane_before = (mine.first - 1) & (tiling.groups() - 1);
    pass_on(cluster_, rank_of_lane(lane_before, tiling, cluster_.size()),
            source_of(hands_on ? Groups{contexts_of(mine.first)} : Groups()),
            sink_for({contexts_of(mine.end)}));
  }
  if (!is_alone) {
    for (const Seat& seat : seats_) seat.trainer->reload_rows(contexts_of(seat.lanes.end));
  }
  stratum_ = (stratum_ + 1) % tiling.groups();
}

void GloveRing::collect() const {
  for (const Seat& seat : seats_) {
    for (const RowRange rows : groups_of(seat.lanes)) seat.trainer->fetch_rows(rows);
  }
  const Groups mine = groups_of(lanes_of(cluster_.rank()));
  relay_to_first(cluster_, source_of(cluster_.is_first() ? Groups() : mine),
                 sink_for(groups_of({lanes_of(0).end, rows_.tiling().groups()})));
}

Lanes GloveRing::lanes_of(unsigned rank) const {
  return Lanes{0, rows_.tiling().groups()}.part(rank, cluster_.size());
}

RowRange GloveRing::contexts_of(std::uint32_t lane) const {
  return rows_.context_rows(lane + stratum_);
}

GloveRing::Groups GloveRing::groups_of(Lanes lanes) const {
  Groups groups;
  for (std::uint32_t lane = lanes.first; lane < lanes.end; ++lane) {
    groups.push_back(rows_.word_rows(lane));
    groups.push_back(contexts_of(lane));
  }
  return groups;
}

std::vector<std::span<char>> GloveRing::bytes_of(const Groups& groups) const {
  std::vector<std::span<char>> spans;
  const auto add = [&spans](float* first, float* end) {
    spans.emplace_back(reinterpret_cast<char*>(first), reinterpret_cast<char*>(end));
  };
  for (const RowRange rows : groups) {
    add(arrays_.vector(rows.first), arrays_.vector(rows.end));
    add(arrays_.bias(rows.first), arrays_.bias(rows.end));
  }
  return spans;
}

ByteSource GloveRing::source_of(const Groups& groups) const {
  return [spans = bytes_of(groups)](const ByteSink& out) {
    for (const std::span<char> bytes : spans) out({bytes.data(), bytes.size()});
  };
}

ByteSink GloveRing::sink_for(const Groups& groups) const {
  return [unfilled = bytes_of(groups), next = std::size_t{0}](std::string_view bytes) mutable {
    while (!bytes.empty()) {
      std::span<char>& room = unfilled.at(next);
      const std::size_t copied = bytes.copy(room.data(), room.size());
      bytes.remove_prefix(copied);
      room = room.subspan(copied);
      if (room.empty()) ++next;
    }
  };
}

}  // namespace gpuidx
