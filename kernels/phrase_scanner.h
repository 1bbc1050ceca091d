// The job that a device does for a long list of phrases: one pass over a segment's token stream.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "kernels/common/packed_segment.h"
#include "kernels/common/phrase_automaton.h"

namespace gpuidx {

struct PhraseTally {
  static constexpr std::uint32_t kFirsts = 3;

  std::uint32_t as_longest;  // its matches with which no longer phrase ends
  std::uint32_t documents;
  std::uint32_t firsts[kFirsts];  // the first of those, by their place among all that were added
};

// Each thread has its own. The automaton must outlive it.
class PhraseScanner {
 public:
  virtual ~PhraseScanner() = default;

  // Begins a segment. `symbol_of` has an entry for each of its ids, and lasts until finish().
  virtual void start(std::span<const Symbol> symbol_of) = 0;

  // `stream` is the documents' entries as stored, with kBitSlack readable bytes past it.
  virtual void add(std::span<const PackedDocument> documents, std::string_view stream) = 0;

  // By PhraseId. They last until the next start(). This or add() may throw MalformedData.
  virtual std::span<const PhraseTally> finish() = 0;
};

std::unique_ptr<PhraseScanner> make_cpu_phrase_scanner(const PhraseAutomaton& automaton);

}  // namespace gpuidx
