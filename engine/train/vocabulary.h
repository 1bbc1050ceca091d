#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/query/ranked_terms.h"
#include "engine/query/string_set.h"
#include "kernels/common/word_id.h"
#include "storage/snapshot.h"

namespace gpuidx {

// The words that a trainer knows, numbered from 0. Any thread may read it.
class Vocabulary {
 public:
  // Keeps StringList's offsets within 32 bits, and ids within GloVe's 31.
  static constexpr std::uint64_t kMostBytes = (std::uint64_t{4} << 30) - 1024;

  Vocabulary() = default;

  // The terms that `filter` chooses, by falling count and then by their bytes. If they need more
  // than `memory`, throws MemoryLimitError with the --max-size that would fit.
  Vocabulary(const Snapshot& index, const TermFilter& filter, std::uint64_t memory);

  // Gives the word the next id. False, and no change, if it is already there.
  bool add(std::string_view word, std::uint64_t count);

  std::uint32_t size() const { return words_.size(); }
  std::string_view operator[](WordId id) const { return words_[id]; }
  const StringList& words() const { return words_.strings(); }
  std::span<const std::uint64_t> counts() const { return counts_; }
  std::uint64_t total_count() const { return total_count_; }

  std::optional<WordId> find(std::string_view word) const { return words_.find(word); }

  // The word for each id of a segment's token stream. Markers and other terms get `absent`.
  std::vector<WordId> map_segment(const TermTable& terms, WordId absent) const;

  // The memory that it holds.
  std::uint64_t bytes() const;

 private:
  StringSet words_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_count_ = 0;
};

}  // namespace gpuidx
