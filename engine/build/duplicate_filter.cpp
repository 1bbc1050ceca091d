#include "engine/build/duplicate_filter.h"

#include <xxhash.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

Hash128 hash_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

// On disk a hash is a term of 16 bytes, which is long enough to need no slack.
std::string_view as_term(const Hash128& hash) {
  return {reinterpret_cast<const char*>(hash.data()), sizeof hash};
}

}  // namespace

DuplicateFilter::DuplicateFilter(std::vector<TermTable> committed, std::size_t max_hashes)
    : committed_(std::move(committed)), max_hashes_(max_hashes) {}

bool DuplicateFilter::filter(DocumentBatch& batch, std::uint64_t sequence) {
  std::vector<Hash128> hashes(batch.size());
  std::vector<bool> is_duplicate(batch.size());
  MergedTerms committed(committed_, Access::kLookUp);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    hashes[i] = hash_of(batch.text_of(i));
    is_duplicate[i] = committed.look_up(as_term(hashes[i])).count != 0;
  }

  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == sequence || abandoned_; });
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!is_duplicate[i]) is_duplicate[i] = !seen_.insert(hashes[i]).second;
  }
  const bool has_room = seen_.size() < max_hashes_;
  ++turn_;
  lock.unlock();
  turn_changed_.notify_all();

  batch.remove(is_duplicate, "duplicate");
  return has_room;
}

void DuplicateFilter::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  turn_changed_.notify_all();
}

std::optional<TermFile> DuplicateFilter::write(Staging& staging) const {
  if (seen_.empty()) return std::nullopt;
  std::vector<Hash128> sorted(seen_.begin(), seen_.end());
  std::ranges::sort(sorted, {}, [](const Hash128& hash) {
    return std::pair(__builtin_bswap64(hash[0]), __builtin_bswap64(hash[1]));
  });
  TableWriter file(staging.new_path());
  TermWriter terms(file, "", TermLayout::kTotals);
  for (const Hash128& hash : sorted) terms.add(as_term(hash), {1, 1});
  terms.flush();
  return TermFile{file.finish().path, "", TermLayout::kTotals, sorted.size()};
}

}  // namespace gpuidx
