#include "engine/train/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/error.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kTermsFoundAtOnce = 64;

std::uint64_t vocabulary_bytes(const StringList& words) {
  return words.bytes.size() + (sizeof(std::uint32_t) + sizeof(std::uint64_t)) * words.size() +
         StringSet::table_bytes(words.size());
}

}  // namespace

Vocabulary::Vocabulary(const Snapshot& index, const TermFilter& filter, std::uint64_t memory) {
  // The ranking takes a quarter, and an array is there twice while it grows.
  const std::uint64_t limit = std::min(memory / 2, kMostBytes);
  StringList words;
  for_each_ranked_term(index, filter, memory / 4, [&](std::string_view term, const auto& counts) {
    words.push_back(term);
    total_count_ += counts_.emplace_back(counts.count);
    if (vocabulary_bytes(words) <= limit) return;
    throw MemoryLimitError(fmt::format(
        "the vocabulary does not fit in memory; use --max-size {} or less, a higher --min-count{}",
        words.size() - 1, limit < kMostBytes ? " or more --memory" : ""));
  });
  words_ = StringSet(std::move(words));
}

bool Vocabulary::add(std::string_view word, std::uint64_t count) {
  if (words_.add(word) < counts_.size()) return false;
  total_count_ += counts_.emplace_back(count);
  return true;
}

std::vector<WordId> Vocabulary::map_segment(const TermTable& terms, WordId absent) const {
  std::vector<WordId> word_of(kFirstTerm + terms.size, absent);
  StringList batch;
  std::array<TermId, kTermsFoundAtOnce> ids{};
  std::array<WordId, kTermsFoundAtOnce> found{};
  TermCursor cursor(terms, Access::kScan);
  for (bool more = cursor.seek(""); more; batch.clear()) {
    for (; more && batch.size() < kTermsFoundAtOnce; more = cursor.next()) {
      if (cursor.place().id >= word_of.size()) throw MalformedData();
      ids[batch.size()] = cursor.place().id;
      batch.push_back(cursor.term());
    }
    words_.find_each(batch, absent, found);
    for (std::uint32_t i = 0; i < batch.size(); ++i) word_of[ids[i]] = found[i];
  }
  return word_of;
}

std::uint64_t Vocabulary::bytes() const { return vocabulary_bytes(words()); }

}  // namespace gpuidx
