#include "kernels/cpu/pair_sieve.h"

#include <algorithm>

#include "kernels/cpu/phrase_compiler.h"

namespace gpuidx {
namespace {

constexpr std::size_t kSievePlacesPerPair = 16;

}  // namespace

PairSieve::PairSieve(const PhraseAutomaton& automaton) {
  const std::size_t pairs = automaton.places / CompiledPhrases::kPlacesPerSymbol;
  const std::span one_term(automaton.nodes, automaton.symbols);
  const auto is_phrase = [](const PhraseNode& node) { return node.match != kNoPhrase; };
  if (pairs > kMostPairs || std::ranges::any_of(one_term, is_phrase)) return;

  is_pair_.resize(kSievePlacesPerPair * (pairs + 1));
  const auto last_symbol = [&](PhraseState state) {
    return state < automaton.symbols ? state : PhraseNode::symbol_in(automaton.nodes[state].key);
  };
  for (const PhraseNode& node : std::span(automaton.nodes + automaton.symbols, automaton.places)) {
    if (node.key == 0) continue;
    is_pair_[place_of(last_symbol(PhraseNode::parent_in(node.key)),
                      PhraseNode::symbol_in(node.key))] = 1;
  }
}

// Which symbols are kept is too random to branch on.
std::size_t PairSieve::sift(std::span<Symbol> symbols) {
  if (is_pair_.empty()) return symbols.size();
  Symbol held = held_;
  std::uint32_t is_held_paired = is_held_paired_;
  std::uint32_t was_kept = was_kept_;
  std::size_t size = 0;
  for (const Symbol next : symbols) {
    const std::uint32_t is_paired = is_pair_[place_of(held, next)];
    const std::uint32_t is_kept = is_held_paired | is_paired;
    symbols[size] = held * is_kept;
    size += is_kept | was_kept;
    held = next;
    is_held_paired = is_paired;
    was_kept = is_kept;
  }
  held_ = held;
  is_held_paired_ = is_held_paired;
  was_kept_ = was_kept;
  return size;
}

std::size_t PairSieve::place_of(Symbol first, Symbol second) const {
  const std::uint32_t hash = first * 0x9E3779B1 + second * 0x85EBCA6B;
  return hash * is_pair_.size() >> 32;
}

}  // namespace gpuidx
