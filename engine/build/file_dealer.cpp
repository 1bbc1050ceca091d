#include "engine/build/file_dealer.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::uint64_t kBytesLikeOpeningAFile = 4096;

}  // namespace

FileDealer::FileDealer(const InputPlan& plan, unsigned ranks)
    : plan_(plan),
      largest_first_(plan.to_read),
      is_begun_(plan.records.size()),
      open_bytes_(ranks) {
  std::ranges::stable_sort(largest_first_, std::greater(),
                           [&plan](std::size_t place) { return plan.records[place].size; });
}

std::vector<std::size_t> FileDealer::hand_of(unsigned rank) const {
  using Load = std::pair<std::uint64_t, unsigned>;  // bytes, and whose they are
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (unsigned i = 0; i < open_bytes_.size(); ++i) lightest.emplace(open_bytes_[i], i);

  std::vector<std::size_t> hand;
  for (const std::size_t place : largest_first_) {
    if (is_begun_[place]) continue;
    const InputRecord& file = plan_.records[place];
    unsigned taker = 0;
    if (!file.is_stream) {
      const std::uint64_t bytes = lightest.top().first;
      taker = lightest.top().second;
      lightest.pop();
      lightest.emplace(bytes + file.size + kBytesLikeOpeningAFile, taker);
    }
    if (taker == rank) hand.push_back(place);
  }
  std::ranges::sort(hand);
  return hand;
}

void FileDealer::note(unsigned rank, std::span<const std::size_t> places,
                      std::uint64_t open_bytes) {
  for (const std::size_t place : places) is_begun_[place] = true;
  open_bytes_[rank] = open_bytes;
}

}  // namespace gpuidx
