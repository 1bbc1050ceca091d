// Sends records between ranks, as storage/record_codec.h encodes them.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/cluster/cluster.h"
#include "storage/record_codec.h"

namespace gpuidx {

// Gives every rank the first one's record.
template <class Record>
void share(Cluster& cluster, Record& record) {
  if (cluster.size() == 1) return;
  const std::string bytes = cluster.broadcast(cluster.is_first() ? encoded(record) : "");
  if (!cluster.is_first()) record = decoded<Record>(bytes);
}

// Returns each rank's record, in the ranks' order.
template <class Record>
std::vector<Record> gather(Cluster& cluster, Record mine) {
  std::vector<Record> all(cluster.size());
  if (cluster.size() > 1) {
    const std::vector<std::string> parts = cluster.all_gather(encoded(mine));
    for (unsigned rank = 0; rank < all.size(); ++rank) all[rank] = decoded<Record>(parts[rank]);
  }
  all[cluster.rank()] = std::move(mine);
  return all;
}

}  // namespace gpuidx
