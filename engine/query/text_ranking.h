#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

struct RankedText {
  double rank;
  std::string text;
  std::uint64_t first;  // two numbers that go with it
  std::uint64_t second;
};

// Keeps the best of the texts offered: by falling rank, then by their bytes. A repeat is dropped.
class TextRanking {
 public:
  // Only what comes after `after` is kept. If `wanted` will not fit in `memory`, fewer are.
  TextRanking(std::uint64_t wanted, std::uint64_t memory, std::optional<RankedText> after = {});

  void offer(double rank, std::string_view text, std::uint64_t first, std::uint64_t second);

  // The best so far, in order.
  const std::vector<RankedText>& best();

  // The last one's rank, once there are as many as are wanted or fit.
  std::optional<double> floor();

  bool was_cut() const { return was_cut_; }

 private:
  std::uint64_t wanted_;
  std::uint64_t memory_;
  std::optional<RankedText> after_;
  std::optional<RankedText> last_;
  std::vector<RankedText> texts_;
  std::uint64_t bytes_ = 0;
  bool was_cut_ = false;
};

// Visits the `wanted` best of what `fill` offers. It fills again for each `memory` bytes of them.
void for_each_best(std::uint64_t wanted, std::uint64_t memory,
                   const std::function<void(TextRanking&)>& fill,
                   const std::function<void(const RankedText&)>& visit);

}  // namespace gpuidx
