#pragma once

#include <cstdint>
#include <vector>

#include "engine/language/recurrence.h"
#include "engine/train/corpus.h"

namespace gpuidx {

// Deals a corpus into parallel streams, a round at a time. A round is some short blocks of whole
// sentences from all over the corpus, laid end to end and cut into a piece for each stream. It
// depends only on its number, and starts from fresh states, so a run can resume at any round.
class StreamFeed {
 public:
  // The corpus has `unknown` for words outside the vocabulary, and must outlive the feed.
  StreamFeed(const Corpus& corpus, WordId unknown, WindowSize size, std::uint64_t seed);

  // The most that it takes.
  static std::uint64_t bytes(WindowSize size);

  std::uint64_t epoch_rounds() const { return epoch_rounds_; }

  // Rounds are numbered on from one epoch to the next. Gives the count of the corpus's entries.
  std::uint64_t load(std::uint64_t round);

  // The loaded round's words.
  const std::vector<WordId>& text() const { return text_; }

  // The last piece is made up to length from the start of the first.
  std::uint32_t windows() const { return (piece_ + size_.steps - 1) / size_.steps; }
  std::uint64_t rows() const { return std::uint64_t{piece_} * size_.streams; }
  const TextWindow& window(std::uint32_t number);

 private:
  const Corpus& corpus_;
  WordId unknown_;
  WindowSize size_;
  std::uint64_t seed_;
  std::uint64_t blocks_;
  std::uint64_t epoch_rounds_;

  std::vector<WordId> buffer_;
  std::vector<WordId> text_;
  std::uint32_t piece_ = 0;
  TextWindow window_;
};

}  // namespace gpuidx
