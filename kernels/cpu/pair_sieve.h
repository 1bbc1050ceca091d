#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/phrase_automaton.h"

namespace gpuidx {

// Thins a text out before the automaton walks it. A symbol can be part of a match only if it and
// one of its neighbours are neighbours in some phrase too; each stretch of others becomes one
// kNoSymbol. Pairs are known by their hashes, so a few more pass than must.
class PairSieve {
 public:
  // With more, too much would pass to repay the sifting.
  static constexpr std::size_t kMostPairs = 50'000;

  // It passes everything if there are too many pairs, or a phrase has only one term.
  explicit PairSieve(const PhraseAutomaton& automaton);

  // Sifts a piece of the text in place, and returns how many symbols are left. It holds the last
  // one back, so a document must end in two kNoSymbols.
  std::size_t sift(std::span<Symbol> symbols);

 private:
  std::size_t place_of(Symbol first, Symbol second) const;

  std::vector<std::uint8_t> is_pair_;  // by hash; empty to pass everything
  Symbol held_ = kNoSymbol;
  std::uint8_t is_held_paired_ = 0;  // with the one before it
  std::uint8_t was_kept_ = 0;        // of that one
};

}  // namespace gpuidx
