#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/phrase_automaton.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {

// Phrases back to back. None is empty or holds kNoSymbol.
struct SymbolPhrases {
  std::vector<Symbol> symbols;
  std::vector<std::uint32_t> offsets{0};

  std::uint32_t size() const { return static_cast<std::uint32_t>(offsets.size() - 1); }

  std::span<const Symbol> operator[](std::size_t i) const {
    return {symbols.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }

  void push_back(std::span<const Symbol> phrase) {
    symbols.insert(symbols.end(), phrase.begin(), phrase.end());
    offsets.push_back(static_cast<std::uint32_t>(symbols.size()));
  }
};

// Builds the automaton of some phrases, and owns it.
class CompiledPhrases {
 public:
  static constexpr std::size_t kPlacesPerSymbol = 3;

  // Every symbol is under `symbols`.
  CompiledPhrases(const SymbolPhrases& phrases, std::uint32_t symbols);

  const PhraseAutomaton& automaton() const { return automaton_; }

  // Equal phrases have one id.
  PhraseId id_of(std::size_t phrase) const { return ids_[phrase]; }

  // Turns each id's sum of PhraseTally::as_longest into the count of all its matches.
  void add_longer_matches(std::span<std::uint64_t> counts) const;

 private:
  PhraseState extend(PhraseState parent, Symbol symbol);

  HugeArray<PhraseNode> nodes_;
  std::vector<PhraseId> shorter_{kNoPhrase};
  std::vector<PhraseId> ids_;
  PhraseAutomaton automaton_;
};

}  // namespace gpuidx
