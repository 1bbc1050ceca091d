#pragma once

#include <functional>

#include "engine/cluster/post.h"
#include "engine/train/cooccurrence_record.h"

namespace gpuidx {

// Collective. Sends each record of each rank's source to the `out` of the rank that `rank_of`
// names. The source must end any collective work of its own before it gives the first.
template <class RankOf>
void deal_records(Cluster& cluster, const std::function<void(const RecordSink&)>& source,
                  const RankOf& rank_of, const RecordSink& out) {
  if (cluster.size() == 1) return source(out);
  Post post(cluster, cluster.size(), [&](std::string_view bytes) { out(as_records(bytes)); });
  source([&](std::span<const CooccurrenceRecord> records) {
    for (const CooccurrenceRecord& record : records) {
      post.send(rank_of(record), as_chars(std::span(&record, 1)));
    }
  });
  post.close();
}

}  // namespace gpuidx
