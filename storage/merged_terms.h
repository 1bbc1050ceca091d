#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "storage/term_table.h"

namespace gpuidx {

// Several term tables as one, in which each term has the sum of its counts.
class MergedTerms {
 public:
  MergedTerms(std::span<const TermTable> tables, Access access);

  // Zeros for a term that no table has. A walk must seek again afterwards.
  TermCounts look_up(std::string_view term);

  // Each is false past the last term. A walk must seek first.
  bool seek(std::string_view first);
  bool next();

  std::string_view term() const { return {term_.data(), term_size_}; }
  const TermCounts& counts() const { return counts_; }

 private:
  // A cursor with the first 16 bytes of its term as a number, which settles most comparisons.
  struct Head {
    __uint128_t prefix;
    TermCursor* cursor;  // null once it has run out
  };

  static Head head_of(TermCursor& cursor, bool has_term);
  static bool is_before(const Head& a, const Head& b);
  std::size_t play(std::size_t node);
  void advance_winner();

  std::vector<TermCursor> cursors_;
  std::vector<Head> heads_;
  std::vector<std::uint32_t> losers_;  // a tournament tree; its node 0 holds the winner
  std::array<char, kMaxTermBytes + kStringSlack> term_{};
  std::size_t term_size_ = 0;
  TermCounts counts_;
};

}  // namespace gpuidx
