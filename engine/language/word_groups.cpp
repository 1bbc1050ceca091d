#include "engine/language/word_groups.h"

#include <numeric>

namespace gpuidx {

void WordGroups::group(std::span<const WordId> items, std::span<const WordId> leading) {
  for (const WordId word : words) group_of_word_[word] = kNoGroup;
  words.clear();
  group_of_item.clear();
  for (const WordId word : leading) group_of(word);
  for (const WordId word : items) group_of_item.push_back(group_of(word));

  starts.assign(size() + 1, 0);
  for (const std::uint32_t group : group_of_item) ++starts[group];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  members.resize(items.size());
  for (std::uint32_t item = items.size(); item-- > 0;) {
    members[--starts[group_of_item[item]]] = item;
  }
}

std::uint32_t WordGroups::group_of(WordId word) {
  if (group_of_word_[word] == kNoGroup) {
    group_of_word_[word] = size();
    words.push_back(word);
  }
  return group_of_word_[word];
}

}  // namespace gpuidx
