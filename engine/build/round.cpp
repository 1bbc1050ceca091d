#include "engine/build/round.h"

#include <utility>

namespace gpuidx {

void Round::drop_duplicates(const Snapshot& index, const MemoryPlan& memory) {
  duplicates_.emplace(index.text_hashes(), memory.max_text_hashes);
}

std::optional<Round::Work> Round::next(Chunk& chunk, DocumentBatch& batch) {
  std::optional<ChunkFeed::Ticket> ticket = feed_.next(chunk);
  if (!ticket) return std::nullopt;
  chunk.parse(batch);
  if (duplicates_ && !duplicates_->filter(batch, ticket->sequence)) feed_.end_round();
  feed_.settle(*ticket, batch.account);
  return Work{ticket->input->number, ticket->share_read, std::move(ticket->reserve)};
}

void Round::stage(SegmentWriter& segment, const PackedSegment& packed) {
  const StagedSegment staged = segment.write(packed, staging_.new_path(), settings_.counts_only);
  const std::lock_guard lock(mutex_);
  addition_.add(staged, settings_);
  if (!settings_.counts_only) sync_.add(staged.file);
}

void Round::abandon() {
  feed_.end_round();
  if (duplicates_) duplicates_->abandon();
}

Addition Round::finish() {
  if (duplicates_) {
    if (auto hashes = duplicates_->write(staging_)) addition_.hashes.push_back(*std::move(hashes));
    duplicates_.reset();
  }
  return std::move(addition_);
}

}  // namespace gpuidx
