#include "engine/input/lines.h"

#include <algorithm>
#include <cstring>

namespace gpuidx {
namespace {

using Lanes = signed char __attribute__((vector_size(16)));

Lanes load(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof(lanes));
  return lanes;
}

}  // namespace

std::size_t find_line_end(std::string_view text, std::size_t from) {
  // In steps, or a text with no LF would be searched to its end for every line.
  constexpr std::size_t kStep = 1024;
  for (; from < text.size(); from += kStep) {
    const std::string_view step = text.substr(from, kStep);
    const std::size_t feed = step.find('\n');
    const std::size_t first = std::min(feed, step.substr(0, feed).find('\r'));
    if (first != kNowhere) return from + first;
  }
  return kNowhere;
}

std::uint64_t count_line_ends(std::string_view text) {
  constexpr std::size_t kBlock = 127 * sizeof(Lanes);  // what a lane can count
  const bool has_returns = text.find('\r') != kNowhere;
  std::uint64_t count = 0;
  std::size_t at = 0;
  for (; at + kBlock < text.size(); at += kBlock) {
    Lanes sums{};
    for (const char* p = &text[at]; p != &text[at + kBlock]; p += sizeof(Lanes)) {
      sums -= load(p) == '\n';
      if (has_returns) sums -= (load(p) == '\r') & (load(p + 1) != '\n');
    }
    for (std::size_t lane = 0; lane < sizeof(Lanes); ++lane) count += sums[lane];
  }
  for (; at < text.size(); ++at) count += line_end_size(text.substr(at)) == 1 ? 1 : 0;
  return count;
}

}  // namespace gpuidx
