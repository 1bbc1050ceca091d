#include "engine/train/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/error.h"
#include "engine/query/string_set.h"

namespace gpuidx {
namespace {

// Words are hashed this many at a time, so that their cache misses overlap.
constexpr std::uint32_t kHashedAtOnce = 64;

std::size_t slots_for(std::size_t words) { return std::bit_ceil(2 * words); }

}  // namespace

Vocabulary::Vocabulary(const Snapshot& index, const TermFilter& filter, std::uint64_t memory) {
  // The ranking takes a quarter, and an array is there twice while it grows.
  const std::uint64_t limit = std::min(memory / 2, kMostBytes);
  for_each_ranked_term(index, filter, memory / 4, [&](std::string_view term, const auto& counts) {
    append(term, counts.count);
    if (bytes() <= limit) return;
    throw MemoryLimitError(fmt::format(
        "the vocabulary does not fit in memory; use --max-size {} or less, a higher --min-count{}",
        size() - 1, limit < kMostBytes ? " or more --memory" : ""));
  });
  fill_slots(size());
}

bool Vocabulary::add(std::string_view word, std::uint64_t count) {
  if (slots_for(size() + 1) > slots_.size()) fill_slots(size() + 1);
  std::uint32_t& slot = slots_[slot_of(word, home_of(word))];
  if (slot != 0) return false;
  append(word, count);
  slot = size();
  return true;
}

std::optional<WordId> Vocabulary::find(std::string_view word) const {
  const std::uint32_t slot = slots_[slot_of(word, home_of(word))];
  return slot == 0 ? std::nullopt : std::optional(slot - 1);
}

std::vector<WordId> Vocabulary::map_segment(const TermTable& terms, WordId absent) const {
  std::vector<WordId> word_of(kFirstTerm + terms.size, absent);
  StringList batch;
  std::array<TermId, kHashedAtOnce> ids{};
  std::array<std::size_t, kHashedAtOnce> homes{};
  TermCursor cursor(terms, Access::kScan);
  for (bool more = cursor.seek(""); more; batch.clear()) {
    for (; more && batch.size() < kHashedAtOnce; more = cursor.next()) {
      if (cursor.place().id >= word_of.size()) throw MalformedData();
      ids[batch.size()] = cursor.place().id;
      homes[batch.size()] = home_of(cursor.term());
      batch.push_back(cursor.term());
    }
    for (std::uint32_t i = 0; i < batch.size(); ++i) {
      __builtin_prefetch(&words_.offsets[slots_[homes[i]]]);
    }
    for (std::uint32_t i = 0; i < batch.size(); ++i) {
      __builtin_prefetch(words_.bytes.data() + words_.offsets[std::max(slots_[homes[i]], 1U) - 1]);
    }
    for (std::uint32_t i = 0; i < batch.size(); ++i) {
      if (const std::uint32_t slot = slots_[slot_of(batch[i], homes[i])])
        word_of[ids[i]] = slot - 1;
    }
  }
  return word_of;
}

std::uint64_t Vocabulary::bytes() const {
  return words_.bytes.size() + (sizeof(std::uint32_t) + sizeof(std::uint64_t)) * size() +
         sizeof(std::uint32_t) * slots_for(size());
}

void Vocabulary::append(std::string_view word, std::uint64_t count) {
  words_.push_back(word);
  counts_.push_back(count);
  total_count_ += count;
}

// The words are distinct, so none need be compared.
void Vocabulary::fill_slots(std::size_t room) {
  slots_.assign(slots_for(room), 0);
  std::array<std::size_t, kHashedAtOnce> homes{};
  for (WordId first = 0; first < size(); first += kHashedAtOnce) {
    const std::uint32_t count = std::min(kHashedAtOnce, size() - first);
    for (std::uint32_t i = 0; i < count; ++i) homes[i] = home_of(words_[first + i]);
    for (std::uint32_t i = 0; i < count; ++i) {
      std::size_t slot = homes[i];
      while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = first + i + 1;
    }
  }
}

std::size_t Vocabulary::home_of(std::string_view word) const {
  const std::size_t home = StringSet::hash_of(word) & (slots_.size() - 1);
  __builtin_prefetch(&slots_[home]);
  return home;
}

std::size_t Vocabulary::slot_of(std::string_view word, std::size_t home) const {
  std::size_t slot = home;
  while (slots_[slot] != 0 && words_[slots_[slot] - 1] != word)
    slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

}  // namespace gpuidx
