#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/word_id.h"

namespace gpuidx {

// Groups some items by their words, in time that does not depend on the vocabulary's size.
class WordGroups {
 public:
  explicit WordGroups(std::uint32_t vocabulary_size) : group_of_word_(vocabulary_size, kNoGroup) {}

  // The first groups are for the `leading` words, which differ, and may have no items.
  void group(std::span<const WordId> items, std::span<const WordId> leading = {});

  std::uint32_t size() const { return words.size(); }

  std::vector<WordId> words;
  std::vector<std::uint32_t> group_of_item;
  std::vector<std::uint32_t> starts;   // of each group's members, and then their end
  std::vector<std::uint32_t> members;  // the items' numbers, rising within a group

 private:
  static constexpr std::uint32_t kNoGroup = ~0U;

  std::uint32_t group_of(WordId word);

  std::vector<std::uint32_t> group_of_word_;
};

}  // namespace gpuidx
