// Aho and Corasick's automaton, over terms instead of letters. After each term of a text its state
// is the longest beginning of any phrase that ends there.
//
// A state is a place in one array of nodes. The first `symbols` places are the beginnings of one
// term, by that term's symbol. The rest are a hash table of the longer ones, by (state, symbol). So
// a step reads one new cache line, and steps never number more than twice the terms.
#pragma once

#include <cstdint>

#include "kernels/common/host_device.h"

namespace gpuidx {

using Symbol = std::uint32_t;  // a term of the phrases, from 1
using PhraseState = std::uint32_t;
using PhraseId = std::uint32_t;  // from 1, by rising length

// Stands for every other term, for a gap and for a document's end. It is also the state after one.
inline constexpr Symbol kNoSymbol = 0;
inline constexpr PhraseId kNoPhrase = 0;

struct alignas(16) PhraseNode {
  static constexpr std::uint64_t kPassed = 1;  // some key lies beyond this place, and not at home
  static constexpr std::uint64_t kUsed = 2;

  std::uint64_t key;
  PhraseState fallback;  // its longest proper ending that is a state; 0 if it has one term
  PhraseId match;        // the longest phrase that it ends with

  GPUIDX_HOST_DEVICE static std::uint64_t key_of(PhraseState parent, Symbol symbol) {
    return std::uint64_t{parent} << 32 | symbol << 2 | kUsed;
  }

  GPUIDX_HOST_DEVICE static PhraseState parent_in(std::uint64_t key) { return key >> 32; }
  GPUIDX_HOST_DEVICE static Symbol symbol_in(std::uint64_t key) {
    return static_cast<Symbol>(key) >> 2;
  }

  GPUIDX_HOST_DEVICE bool has(std::uint64_t wanted) const { return (key & ~kPassed) == wanted; }
};

// A view, of host or device memory.
struct PhraseAutomaton {
  const PhraseNode* nodes = nullptr;
  const PhraseId* shorter = nullptr;  // for each phrase, the longest other that it ends with
  std::uint32_t symbols = 0;          // with kNoSymbol
  std::uint32_t places = 0;           // of the hash table
  std::uint32_t phrases = 0;          // with kNoPhrase
  std::uint32_t longest = 0;          // of the phrases, in terms

  struct Step {
    PhraseState state;
    bool took_symbol;  // if not, it must be offered to the new state
  };

  GPUIDX_HOST_DEVICE PhraseState home_of(std::uint64_t key) const {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    const std::uint64_t hash = (key ^ key >> 29) * kOdd >> 32;
    return symbols + static_cast<PhraseState>(hash * places >> 32);
  }

  GPUIDX_HOST_DEVICE PhraseState after(PhraseState place) const {
    return place + 1 == symbols + places ? symbols : place + 1;
  }

  // `place` is the key's home. The choices are made with masks, since none can be predicted.
  GPUIDX_HOST_DEVICE Step step(std::uint64_t key, PhraseState place) const {
    while (((nodes[place].key & PhraseNode::kPassed) & !nodes[place].has(key)) != 0) {
      place = after(place);
    }
    const Symbol symbol = PhraseNode::symbol_in(key);
    const PhraseState fallback =
        nodes[PhraseNode::parent_in(key)].fallback & mask(symbol != kNoSymbol);
    const PhraseState on_miss = fallback | (symbol & mask(fallback == 0));
    const std::uint32_t hit = mask(nodes[place].has(key));
    return {(place & hit) | (on_miss & ~hit), (fallback & ~hit) == 0};
  }

  GPUIDX_HOST_DEVICE PhraseState advance(PhraseState state, Symbol symbol) const {
    while (true) {
      const std::uint64_t key = PhraseNode::key_of(state, symbol);
      const Step next = step(key, home_of(key));
      if (next.took_symbol) return next.state;
      state = next.state;
    }
  }

 private:
  GPUIDX_HOST_DEVICE static std::uint32_t mask(bool condition) { return 0U - condition; }
};

}  // namespace gpuidx
