#include "engine/query/text_tally.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kLargestTallyBytes = std::uint64_t{4} << 30;

}  // namespace

void TextTally::add(std::string_view text) {
  if (last_hash_ - first_hash_ != kLastHash) {
    const std::uint64_t hash = StringSet::hash_of(text);
    if (hash < first_hash_ || hash > last_hash_) return;
  }
  const std::uint32_t number = texts_.add(text);
  if (number == entries_.size()) entries_.emplace_back();
  Entry& entry = entries_[number];
  entry.counts += {1, std::exchange(entry.last_document, document_) != document_ ? 1U : 0U};
  // A third is kept for the copy that halving makes.
  const std::uint64_t bytes = texts_.bytes() + 2 * sizeof(Entry) * entries_.size();
  if (bytes > memory_ / 3 * 2 && entries_.size() > 1) halve_range();
}

void TextTally::halve_range() {
  last_hash_ = first_hash_ + (last_hash_ - first_hash_) / 2;
  const StringSet all = std::exchange(texts_, {});
  for (std::uint32_t number = 0; number < all.size(); ++number) {
    if (StringSet::hash_of(all[number]) > last_hash_) continue;
    entries_[texts_.add(all[number])] = entries_[number];
  }
  entries_.resize(texts_.size());
}

std::uint64_t TextTally::for_each_sum(const std::vector<TextTally>& tallies,
                                      const TermVisitor& visit) {
  const std::uint64_t last_hash =
      std::ranges::min_element(tallies, {}, &TextTally::last_hash_)->last_hash_;
  for (auto own = tallies.begin(); own != tallies.end(); ++own) {
    for (std::uint32_t number = 0; number < own->texts_.size(); ++number) {
      const std::string_view text = own->texts_[number];
      const auto has_text = [&](const TextTally& other) { return other.texts_.find(text); };
      if (StringSet::hash_of(text) > last_hash || std::any_of(tallies.begin(), own, has_text)) {
        continue;
      }
      TermCounts sum = own->entries_[number].counts;
      for (const TextTally& later : std::span(own + 1, tallies.end())) {
        if (const auto there = has_text(later)) sum += later.entries_[*there].counts;
      }
      visit(text, sum);
    }
  }
  return last_hash;
}

void tally_texts(std::size_t jobs, unsigned threads, std::uint64_t memory,
                 const std::function<void(std::size_t job, TextTally&)>& add_texts,
                 const TermVisitor& visit) {
  const std::uint64_t share = std::min(memory / threads, kLargestTallyBytes);
  for (std::uint64_t first_hash = 0;;) {
    std::vector<TextTally> tallies(threads, TextTally(share, first_hash));
    std::atomic<std::size_t> next = 0;
    run_in_parallel(threads, threads, [&](std::size_t thread) {
      TextTally own = std::move(tallies[thread]);  // off the cache lines of the others
      for (std::size_t job = next++; job < jobs; job = next++) add_texts(job, own);
      tallies[thread] = std::move(own);
    });
    const std::uint64_t last_hash = TextTally::for_each_sum(tallies, visit);
    if (last_hash == TextTally::kLastHash) return;
    first_hash = last_hash + 1;
  }
}

}  // namespace gpuidx
