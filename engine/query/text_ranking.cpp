#include "engine/query/text_ranking.h"

#include <algorithm>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::uint64_t kFewTexts = 256;

bool is_before(double rank, std::string_view text, const RankedText& other) {
  return rank != other.rank ? rank > other.rank : text < other.text;
}

// With the allocator's share, and the vector's as it grows.
std::uint64_t bytes_of(const RankedText& row) { return 3 * sizeof row + row.text.size() + 16; }

}  // namespace

TextRanking::TextRanking(std::uint64_t wanted, std::uint64_t memory,
                         std::optional<RankedText> after)
    : wanted_(wanted), memory_(memory), after_(std::move(after)) {}

void TextRanking::offer(double rank, std::string_view text, std::uint64_t first,
                        std::uint64_t second) {
  if (last_ && !is_before(rank, text, *last_)) return;
  if (after_ && (is_before(rank, text, *after_) || text == after_->text)) return;
  texts_.push_back({rank, std::string(text), first, second});
  bytes_ += bytes_of(texts_.back());
  if (bytes_ <= memory_ && texts_.size() / 2 < std::max(wanted_, kFewTexts)) return;
  best();
  if (bytes_ > memory_ / 4 * 3 && texts_.size() > 1) {
    wanted_ = texts_.size() / 2;
    was_cut_ = true;
    best();
  }
}

const std::vector<RankedText>& TextRanking::best() {
  std::ranges::sort(texts_, [](const RankedText& a, const RankedText& b) {
    return is_before(a.rank, a.text, b);
  });
  texts_.erase(std::ranges::unique(texts_, {}, &RankedText::text).begin(), texts_.end());
  if (texts_.size() >= wanted_) {
    texts_.resize(wanted_);
    if (wanted_ > 0) last_ = texts_.back();
  }
  bytes_ = 0;
  for (const RankedText& row : texts_) bytes_ += bytes_of(row);
  return texts_;
}

std::optional<double> TextRanking::floor() {
  best();
  return last_ ? std::optional(last_->rank) : std::nullopt;
}

void for_each_best(std::uint64_t wanted, std::uint64_t memory,
                   const std::function<void(TextRanking&)>& fill,
                   const std::function<void(const RankedText&)>& visit) {
  std::optional<RankedText> last;
  while (wanted > 0) {
    TextRanking ranking(wanted, memory, last);
    fill(ranking);
    const std::vector<RankedText>& best = ranking.best();
    for (const RankedText& row : best) visit(row);
    if (!ranking.was_cut()) return;
    wanted -= best.size();
    last = best.back();
  }
}

}  // namespace gpuidx
