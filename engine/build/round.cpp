#include "engine/build/round.h"

#include <utility>

namespace gpuidx {
namespace {

// A commit has all its segments' files open, to merge their terms.
constexpr std::size_t kMostSegments = 128;

}  // namespace

Round::Round(IndexWriter& writer, const IndexSettings& settings, ChunkFeed& feed,
             const MemoryPlan& memory)
    : staging_(writer.staging()), settings_(settings), feed_(feed) {
  if (settings.dedup) duplicates_.emplace(writer.snapshot().text_hashes(), memory.max_text_hashes);
}

std::optional<Round::Work> Round::next(Chunk& chunk, DocumentBatch& batch) {
  std::optional<ChunkFeed::Ticket> ticket = feed_.next(chunk);
  if (!ticket) return std::nullopt;
  chunk.parse(batch);
  if (duplicates_ && !duplicates_->filter(batch, ticket->sequence)) feed_.end_round();
  feed_.settle(*ticket, batch.account);
  return Work{ticket->input->number, std::move(ticket->reserve)};
}

void Round::stage(SegmentWriter& segment, const PackedSegment& packed) {
  const StagedSegment staged = segment.write(packed, staging_.new_path(), settings_.counts_only);
  const std::lock_guard lock(mutex_);
  addition_.add(staged, settings_);
  if (addition_.terms.size() >= kMostSegments) feed_.end_round();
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
