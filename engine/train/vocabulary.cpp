#include "engine/train/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "engine/error.h"

namespace gpuidx {

Vocabulary::Vocabulary(const Snapshot& index, const TermFilter& filter, std::uint64_t memory) {
  // The ranking takes a quarter, and an array is there twice while it grows.
  const std::uint64_t limit = std::min(memory / 2, kMostBytes);
  for_each_ranked_term(index, filter, memory / 4, [&](std::string_view term, const auto& counts) {
    add(term, counts.count);
    if (bytes() <= limit) return;
    throw MemoryLimitError(fmt::format(
        "the vocabulary does not fit in memory; use --max-size {} or less, a higher --min-count{}",
        size() - 1, limit < kMostBytes ? " or more --memory" : ""));
  });
}

bool Vocabulary::add(std::string_view word, std::uint64_t count) {
  if (2 * (std::size_t{size()} + 1) > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (WordId id = 0; id < size(); ++id) slots_[slot_of(words_[id])] = id + 1;
  }
  std::uint32_t& slot = slots_[slot_of(word)];
  if (slot != 0) return false;
  words_.push_back(word);
  counts_.push_back(count);
  total_count_ += count;
  slot = size();
  return true;
}

std::optional<WordId> Vocabulary::find(std::string_view word) const {
  const std::uint32_t slot = slots_[slot_of(word)];
  return slot == 0 ? std::nullopt : std::optional(slot - 1);
}

std::vector<WordId> Vocabulary::map_segment(const TermTable& terms, WordId absent) const {
  std::vector<WordId> word_of(kFirstTerm + terms.size, absent);
  TermCursor cursor(terms, Access::kScan);
  for (bool more = cursor.seek(""); more; more = cursor.next()) {
    if (cursor.place().id >= word_of.size()) throw MalformedData();
    word_of[cursor.place().id] = find(cursor.term()).value_or(absent);
  }
  return word_of;
}

std::uint64_t Vocabulary::bytes() const {
  return words_.bytes.size() + (sizeof(std::uint32_t) + sizeof(std::uint64_t)) * size() +
         sizeof(std::uint32_t) * slots_.size();
}

std::size_t Vocabulary::slot_of(std::string_view word) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(word) & mask;
  while (slots_[slot] != 0 && words_[slots_[slot] - 1] != word) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace gpuidx
