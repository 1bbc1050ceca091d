#include "kernels/cpu/phrase_compiler.h"

#include <algorithm>

namespace gpuidx {
namespace {

constexpr std::size_t kLookAhead = 8;

struct Beginning {
  std::uint32_t phrase;
  PhraseState state;
};

}  // namespace

// All the phrases grow a term at a time. A new state's fallback is shorter, and so is complete; and
// the short states, which a text visits most, get the first choice of places.
CompiledPhrases::CompiledPhrases(const SymbolPhrases& phrases, std::uint32_t symbols)
    : ids_(phrases.size()) {
  automaton_.symbols = symbols;
  automaton_.places = kPlacesPerSymbol * (phrases.symbols.size() - phrases.size()) + 1;
  automaton_.nodes = nodes_.reserve(std::size_t{symbols} + automaton_.places);

  std::vector<Beginning> growing(phrases.size());
  for (std::uint32_t i = 0; i < phrases.size(); ++i) growing[i] = {i, phrases[i].front()};
  while (!growing.empty()) {
    const std::uint32_t length = ++automaton_.longest;
    const PhraseId first_id = shorter_.size();
    std::erase_if(growing, [&](const Beginning& beginning) {
      if (phrases[beginning.phrase].size() > length) return false;
      PhraseId& match = nodes_[beginning.state].match;
      if (match < first_id) {
        shorter_.push_back(match);
        match = shorter_.size() - 1;
      }
      ids_[beginning.phrase] = match;
      return true;
    });
    for (std::size_t i = 0; i < growing.size(); ++i) {
      const Beginning soon = growing[std::min(i + kLookAhead, growing.size() - 1)];
      const std::uint64_t key = PhraseNode::key_of(soon.state, phrases[soon.phrase][length]);
      __builtin_prefetch(&nodes_[automaton_.home_of(key)]);
      __builtin_prefetch(&nodes_[soon.state]);
      growing[i].state = extend(growing[i].state, phrases[growing[i].phrase][length]);
    }
  }
  automaton_.shorter = shorter_.data();
  automaton_.phrases = shorter_.size();
}

void CompiledPhrases::add_longer_matches(std::span<std::uint64_t> counts) const {
  for (PhraseId id = automaton_.phrases - 1; id != kNoPhrase; --id) {
    counts[shorter_[id]] += counts[id];
  }
}

PhraseState CompiledPhrases::extend(PhraseState parent, Symbol symbol) {
  const std::uint64_t key = PhraseNode::key_of(parent, symbol);
  PhraseState place = automaton_.home_of(key);
  for (; nodes_[place].key != 0; place = automaton_.after(place)) {
    if (nodes_[place].has(key)) return place;
    nodes_[place].key |= PhraseNode::kPassed;
  }
  const PhraseState fallback = automaton_.advance(nodes_[parent].fallback, symbol);
  nodes_[place] = {key, fallback, nodes_[fallback].match};
  return place;
}

}  // namespace gpuidx
