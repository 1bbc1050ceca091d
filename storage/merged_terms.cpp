#include "storage/merged_terms.h"

#include <utility>

namespace gpuidx {
namespace {

constexpr std::size_t kPrefixBytes = kStringSlack;
constexpr __uint128_t kAllOnes = ~__uint128_t{0};

}  // namespace

MergedTerms::MergedTerms(std::span<const TermTable> tables, Access access)
    : heads_(tables.size()), losers_(tables.size()) {
  cursors_.reserve(tables.size());
  for (const TermTable& table : tables) cursors_.emplace_back(table, access);
}

TermCounts MergedTerms::look_up(std::string_view term) {
  TermCounts sum;
  for (TermCursor& cursor : cursors_) {
    if (cursor.find(term)) sum += cursor.counts();
  }
  return sum;
}

bool MergedTerms::seek(std::string_view first) {
  if (cursors_.empty()) return false;
  for (std::size_t i = 0; i < cursors_.size(); ++i) {
    heads_[i] = head_of(cursors_[i], cursors_[i].seek(first));
  }
  losers_[0] = play(1);
  return next();
}

bool MergedTerms::next() {
  const Head first = heads_[losers_[0]];
  if (first.cursor == nullptr) return false;
  const std::string_view smallest = first.cursor->term();
  copy_with_slack(smallest, term_.data());
  term_size_ = smallest.size();
  counts_ = {};
  for (const Head* head = &first;;) {
    counts_ += head->cursor->counts();
    advance_winner();
    head = &heads_[losers_[0]];
    if (head->prefix != first.prefix || head->cursor == nullptr) return true;
    const std::string_view other = head->cursor->term();
    if (other.size() != term_size_ || (term_size_ > kPrefixBytes && other != term())) return true;
  }
}

inline MergedTerms::Head MergedTerms::head_of(TermCursor& cursor, bool has_term) {
  if (!has_term) return {kAllOnes, nullptr};
  return {prefix_of(cursor.term().data(), cursor.term().size()), &cursor};
}

inline bool MergedTerms::is_before(const Head& a, const Head& b) {
  if (a.prefix != b.prefix) return a.prefix < b.prefix;
  if (a.cursor == nullptr || b.cursor == nullptr) return a.cursor != nullptr;
  const std::string_view x = a.cursor->term();
  const std::string_view y = b.cursor->term();
  return x.size() <= kPrefixBytes || y.size() <= kPrefixBytes ? x.size() < y.size() : x < y;
}

// Returns the winner under `node`. Head i is the leaf heads_.size() + i.
std::size_t MergedTerms::play(std::size_t node) {
  if (node >= heads_.size()) return node - heads_.size();
  std::size_t winner = play(2 * node);
  std::size_t loser = play(2 * node + 1);
  if (is_before(heads_[loser], heads_[winner])) std::swap(winner, loser);
  losers_[node] = loser;
  return winner;
}

inline void MergedTerms::advance_winner() {
  std::uint32_t winner = losers_[0];
  heads_[winner] = head_of(cursors_[winner], cursors_[winner].next());
  for (std::size_t node = (heads_.size() + winner) / 2; node > 0; node /= 2) {
    // Swapping by mask spares a branch that no predictor could learn.
    const std::uint32_t rival = losers_[node];
    const std::uint32_t swap =
        (winner ^ rival) & -std::uint32_t{is_before(heads_[rival], heads_[winner])};
    losers_[node] = rival ^ swap;
    winner ^= swap;
  }
  losers_[0] = winner;
}

}  // namespace gpuidx
