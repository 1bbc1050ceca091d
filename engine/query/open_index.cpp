#include "engine/query/open_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// The others let go of their files between visits, since a process may have only so many.
constexpr std::uint32_t kSegmentsKeptOpen = 64;

constexpr std::uint64_t kBytesPerCachedCount = 400;  // with the longest term
constexpr std::uint64_t kCountsShare = 8;
constexpr std::uint64_t kMostCachedCounts = 8'000'000;  // within a StringSet's limit
constexpr std::uint64_t kTermsReadPerLookUp = 32;

// In nanoseconds, for each document that may hold a phrase, from bench/phrases.py.
constexpr double kTimePerRead = 3'000;
constexpr double kTimePerToken = 3;
constexpr double kTimePerInvertedDocument = 50;

// A visit's documents, postings and dictionary, roughly.
std::uint64_t bytes_to_visit(const SegmentEntry& entry) {
  return entry.size.documents * 64 + entry.size.tokens;
}

}  // namespace

OpenIndex::OpenIndex(Snapshot snapshot, const Resources& resources, std::uint64_t memory)
    : snapshot_(std::move(snapshot)),
      resources_(resources),
      analyzer_(snapshot_.commit().settings.analyzer),
      totals_(snapshot_.totals(), Access::kLookUp),
      namer_(snapshot_),
      budget_{memory / 2} {}

TermCounts OpenIndex::counts(std::string_view term) {
  if (const auto known = counted_.find(term)) return counts_[*known];
  if (has_all_counts_) return {};
  const std::uint64_t room =
      std::min(budget_.limit / kCountsShare / kBytesPerCachedCount, kMostCachedCounts);
  if (counts_.size() > room) {
    budget_.used -= counts_.size() * kBytesPerCachedCount;
    counted_ = {};
    counts_ = {};
  }
  const TermCounts counts = totals_.look_up(term);
  keep_count(term, counts);

  // Once the look-ups have cost as much as reading every term would, that is done.
  std::uint64_t terms = 0;
  for (const Tier& tier : snapshot_.commit().tiers) terms += tier.terms;
  if (counts_.size() * kTermsReadPerLookUp > terms && counts_.size() + terms <= room) {
    for (bool more = totals_.seek(""); more; more = totals_.next()) {
      keep_count(totals_.term(), totals_.counts());
    }
    has_all_counts_ = true;
  }
  return counts;
}

void OpenIndex::keep_count(std::string_view term, const TermCounts& counts) {
  if (counted_.add(term) < counts_.size()) return;
  counts_.push_back(counts);
  budget_.used += kBytesPerCachedCount;
}

void OpenIndex::prepare_for_phrases() {
  // Sooner than a segment would by itself, since the threads share the work.
  if (2 * budget_.documents_read * CachedSegment::kInversionsPerRead <= size().documents) return;
  budget_.documents_read = 0;
  run_in_parallel(segments().size(), segment_threads(), [&](std::size_t number) {
    if (cached_[number]) visit(number, &CachedSegment::invert);
  });
}

double OpenIndex::time_to_find(const Phrase& phrase) {
  if (size().tokens == 0) return 0;
  std::uint64_t candidates = size().documents;
  for (const std::string& term : phrase) {
    if (!analyzer_.is_stop_word(term)) candidates = std::min(candidates, counts(term).documents);
  }
  const auto tokens = static_cast<double>(size().tokens);
  const double reading =
      kTimePerRead + kTimePerToken * tokens / static_cast<double>(size().documents);
  const double inverted = static_cast<double>(budget_.inverted_tokens) / tokens;
  return static_cast<double>(candidates) * std::lerp(reading, kTimePerInvertedDocument, inverted);
}

std::span<const SegmentEntry> OpenIndex::segments() {
  if (!entries_) {
    entries_ = snapshot_.segments();
    cached_.resize(entries_->size());
  }
  return *entries_;
}

unsigned OpenIndex::segment_threads() {
  if (segment_threads_ != 0) return segment_threads_;
  std::uint64_t largest = 1;
  for (const SegmentEntry& entry : segments()) largest = std::max(largest, bytes_to_visit(entry));
  const std::uint64_t fitting = std::min(query_memory() / 2 / largest, segments().size());
  segment_threads_ = std::clamp<std::uint64_t>(fitting, 1, resources_.thread_count());
  return segment_threads_;
}

// Queries sweep the segments, so the one just visited is the last to be needed again. It is the one
// to go when memory is short.
void OpenIndex::visit(std::uint32_t segment, const std::function<void(CachedSegment&)>& visitor) {
  const SegmentEntry& entry = segments()[segment];
  std::unique_ptr<CachedSegment> cached = std::move(cached_.at(segment));
  if (!cached) {
    cached = std::make_unique<CachedSegment>(snapshot_.segment_table(), entry, segment, budget_);
  }
  visitor(*cached);
  cached->trim();
  if (segment >= kSegmentsKeptOpen) cached->rest();
  if (!budget_.is_exceeded()) cached_[segment] = std::move(cached);
}

void OpenIndex::visit_each(std::span<const DocumentRef> documents,
                           const std::function<void(std::size_t, CachedSegment&)>& visitor) {
  std::vector<std::size_t> order(documents.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::pair(documents[i].segment, documents[i].document);
  });
  for (auto next = order.begin(); next != order.end();) {
    const std::uint32_t number = documents[*next].segment;
    visit(number, [&](CachedSegment& segment) {
      for (; next != order.end() && documents[*next].segment == number; ++next) {
        visitor(*next, segment);
      }
    });
  }
}

std::vector<std::string> OpenIndex::names(std::span<const DocumentRef> documents) {
  std::vector<std::string> names(documents.size());
  visit_each(documents, [&](std::size_t i, CachedSegment& segment) {
    names[i] = segment.name(documents[i].document, namer_);
  });
  return names;
}

}  // namespace gpuidx
