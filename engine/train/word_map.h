#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/train/vocabulary.h"

namespace gpuidx {

// What stands for the entries of a token stream that are no word. Without an id they are left out.
struct MarkerIds {
  std::optional<WordId> unknown;  // for other terms, and for gaps
  std::optional<WordId> line_end;
};

// Turns one segment's token stream into a vocabulary's words. Any thread may use it.
class WordMap {
 public:
  // No marker may have this id, and no word has.
  static constexpr WordId kLeftOut = WordId{1} << 31;

  WordMap(const Vocabulary& vocabulary, const TermTable& terms, const MarkerIds& markers)
      : word_of_(vocabulary.map_segment(terms, markers.unknown.value_or(kLeftOut))) {
    word_of_[kLineEnd] = markers.line_end.value_or(kLeftOut);
  }

  // Every entry must be below this.
  std::size_t size() const { return word_of_.size(); }

  // Returns the words, at `out`. That has room for all the entries, and may be where they are.
  std::span<WordId> translate(std::span<const TermId> entries, WordId* out) const {
    const WordId* const word_of = word_of_.data();
    std::size_t kept = 0;
    for (const TermId entry : entries) {  // whether one is kept is too random to branch on
      const WordId word = word_of[entry];
      out[kept] = word;
      kept += word != kLeftOut ? 1 : 0;
    }
    return {out, kept};
  }

 private:
  std::vector<WordId> word_of_;
};

}  // namespace gpuidx
