#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "engine/build/chunk_feed.h"
#include "engine/build/duplicate_filter.h"
#include "engine/build/memory_plan.h"
#include "storage/background_sync.h"
#include "storage/index_writer.h"

namespace gpuidx {

// The work between two commits. It ends with every worker writing out its segment, so that what is
// committed is a prefix of each input. Any thread may use it.
class Round {
 public:
  Round(Staging& staging, BackgroundSync& sync, const IndexSettings& settings, ChunkFeed& feed)
      : staging_(staging), sync_(sync), settings_(settings), feed_(feed) {}

  // Before any work: leaves out each document whose text the index or an earlier one has.
  void drop_duplicates(const Snapshot& index, const MemoryPlan& memory);

  struct Work {
    std::uint64_t input;                   // its number
    double share_read;                     // as in a ticket
    std::unique_lock<std::mutex> reserve;  // owned if the batch holds a large record
  };

  // Fills `batch` with the next documents to index, perhaps none; nothing once the round is over.
  std::optional<Work> next(Chunk& chunk, DocumentBatch& batch);

  void stage(SegmentWriter& segment, const PackedSegment& packed);

  // Lets the other workers stop, after one has failed.
  void abandon();

  // Once the workers have stopped.
  Addition finish();

 private:
  Staging& staging_;
  BackgroundSync& sync_;
  const IndexSettings& settings_;
  ChunkFeed& feed_;
  std::optional<DuplicateFilter> duplicates_;
  std::mutex mutex_;
  Addition addition_;
};

}  // namespace gpuidx
