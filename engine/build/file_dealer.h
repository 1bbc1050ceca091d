#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/build/input_plan.h"

namespace gpuidx {

// Shares a plan's files among the ranks, so that each has about as many bytes left to read. What no
// rank has begun is dealt anew for each round, so a slow rank holds the others up for one at most.
// Every rank keeps a dealer, and they agree as long as they take the same notes.
class FileDealer {
 public:
  FileDealer(const InputPlan& plan, unsigned ranks);

  // The places in the plan of the files that `rank` should begin, in order. Pipes go to the first
  // rank, which alone can read them.
  std::vector<std::size_t> hand_of(unsigned rank) const;

  // In its last round `rank` read from the files at `places`, and left `open_bytes` of them unread.
  void note(unsigned rank, std::span<const std::size_t> places, std::uint64_t open_bytes);

 private:
  const InputPlan& plan_;
  std::vector<std::size_t> largest_first_;
  std::vector<bool> is_begun_;             // by place
  std::vector<std::uint64_t> open_bytes_;  // by rank
};

}  // namespace gpuidx
