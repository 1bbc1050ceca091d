#include "engine/query/open_index.h"

#include <algorithm>
#include <map>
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
constexpr std::uint64_t kTimeToLoadTerm = 5;

// In nanoseconds, for each document that may hold a phrase, from bench/phrases.py.
constexpr double kTimePerRead = 3'000;
constexpr double kTimePerTokenRead = 1;
constexpr double kTimePerLoadedToken = 0.3;
constexpr double kTimePerCandidate = 50;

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
  const std::uint64_t room =
      std::min(budget_.limit / kCountsShare / kBytesPerCachedCount, kMostCachedCounts);
  if (counts_.size() > room) {
    budget_.used -= counts_.size() * kBytesPerCachedCount;
    counted_ = {};
    counts_ = {};
  }
  const TermCounts counts = look_up(term);
  counted_.add(term);
  counts_.push_back(counts);
  budget_.used += kBytesPerCachedCount;
  return counts;
}

TermCounts OpenIndex::look_up(std::string_view term) {
  if (loaded_totals_.empty()) load_totals_if_repaid();
  if (loaded_totals_.empty()) {
    seeks_in_totals_ += snapshot_.commit().tiers.size();
    return totals_.look_up(term);
  }
  TermCounts sum;
  for (const LoadedTerms& tier : loaded_totals_) {
    if (const std::optional<StoredTerm> found = tier.find(term)) sum += found->counts;
  }
  return sum;
}

void OpenIndex::load_totals_if_repaid() {
  const std::vector<Tier>& tiers = snapshot_.commit().tiers;
  std::uint64_t terms = 0;
  for (const Tier& tier : tiers) terms += tier.terms;
  const std::uint64_t time = time_to_make(Cache::kTerms, tiers.size(), 0) + terms * kTimeToLoadTerm;
  if (seeks_in_totals_ * kTimePerSeek <= time) return;
  seeks_in_totals_ = 0;  // so an attempt that fails is repaid before the next
  std::vector<LoadedTerms> loaded;
  for (const TermTable& table : snapshot_.totals()) {
    std::optional<LoadedTerms> tier = LoadedTerms::load(table, budget_);
    if (!tier) return;
    loaded.push_back(*std::move(tier));
  }
  loaded_totals_ = std::move(loaded);
}

void OpenIndex::make_caches() {
  for (const Cache cache : kCaches) {
    // Sooner than a segment would by itself, since the threads share the work.
    const std::uint64_t time = time_to_make(cache, segments().size(), size().tokens) / 2;
    if (budget_.time_lost[cache] <= time) continue;
    budget_.time_lost[cache] = 0;
    run_in_parallel(segments().size(), segment_threads(), [&](std::size_t number) {
      if (cached_[number]) visit(number, [=](CachedSegment& segment) { segment.make(cache); });
    });
  }
}

double OpenIndex::time_to_find(const Phrase& phrase) {
  if (size().tokens == 0) return 0;
  std::uint64_t candidates = size().documents;
  for (const std::string& term : phrase) {
    if (!analyzer_.is_stop_word(term)) candidates = std::min(candidates, counts(term).documents);
  }
  const auto tokens = static_cast<double>(size().tokens);
  const double length = tokens / static_cast<double>(size().documents);
  const double loaded = static_cast<double>(budget_.tokens_with[Cache::kStream]) / tokens;
  const double inverted = static_cast<double>(budget_.tokens_with[Cache::kPositions]) / tokens;
  const double time = kTimePerCandidate + loaded * kTimePerLoadedToken * length +
                      (1 - loaded - inverted) * (kTimePerRead + kTimePerTokenRead * length);
  return static_cast<double>(candidates) * time;
}

std::span<const SegmentEntry> OpenIndex::segments() {
  if (entries_) return *entries_;
  std::vector<SegmentEntry> entries = snapshot_.segments();
  cached_.resize(entries.size());
  unvisited_files_.resize(entries.size());
  if (entries.size() > kSegmentsKeptOpen) {
    std::map<SegmentId, TableFile> files = snapshot_.segment_files();
    for (std::size_t i = kSegmentsKeptOpen; i < entries.size(); ++i) {
      unvisited_files_[i] = std::move(files[entries[i].id].path);
    }
  }
  return entries_.emplace(std::move(entries));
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
//
// Most processes sweep only once, so of many segments nothing is kept from the first visit. That
// goes straight to the file, which takes half the time of opening it through the database.
void OpenIndex::visit(std::uint32_t segment, const std::function<void(CachedSegment&)>& visitor) {
  const SegmentEntry& entry = segments()[segment];
  if (const std::string path = std::exchange(unvisited_files_.at(segment), {}); !path.empty()) {
    CachedSegment passing(Table::open_file(path), entry, segment, budget_);
    return visitor(passing);
  }
  std::unique_ptr<CachedSegment> cached = std::move(cached_[segment]);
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
