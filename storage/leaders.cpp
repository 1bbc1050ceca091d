#include "storage/leaders.h"

#include <algorithm>
#include <vector>

namespace gpuidx {

void Leaders::join(const Leaders& other) {
  raise_floor(other.floor);
  for (const auto& [term, counts] : other.terms) offer(term, counts);
}

void Leaders::halve() {
  std::vector<std::uint64_t> counts;
  counts.reserve(terms.size());
  for (const auto& [term, term_counts] : terms) counts.push_back(term_counts.count);
  const auto middle = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, middle);
  raise_floor(*middle);
}

void Leaders::raise_floor(std::uint64_t count) {
  floor = std::max(floor, count);
  std::erase_if(terms, [this](const auto& leader) { return leader.second.count <= floor; });
}

}  // namespace gpuidx
