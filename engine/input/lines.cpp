#include "engine/input/lines.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/input/lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::uint8_t> kBytes;

HWY_INLINE auto matches(const char* bytes, char c) {
  return hn::Eq(hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(bytes)),
                hn::Set(kBytes, c));
}

std::size_t find_end(std::string_view text, std::size_t at) {
  for (; at + hn::Lanes(kBytes) <= text.size(); at += hn::Lanes(kBytes)) {
    const auto ends = hn::Or(matches(&text[at], '\n'), matches(&text[at], '\r'));
    if (const auto lane = hn::FindFirstTrue(kBytes, ends); lane >= 0) return at + lane;
  }
  return text.find_first_of("\r\n", at);
}

std::uint64_t count_ends(std::string_view text) {
  std::uint64_t count = 0;
  std::size_t at = 0;
  for (; at + hn::Lanes(kBytes) < text.size(); at += hn::Lanes(kBytes)) {
    const auto lone_returns = hn::AndNot(matches(&text[at + 1], '\n'), matches(&text[at], '\r'));
    count += hn::CountTrue(kBytes, hn::Or(matches(&text[at], '\n'), lone_returns));
  }
  for (; at < text.size(); ++at) count += line_end_size(text.substr(at)) == 1 ? 1 : 0;
  return count;
}

}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(find_end);
HWY_EXPORT(count_ends);

std::size_t find_line_end(std::string_view text, std::size_t from) {
  return HWY_DYNAMIC_DISPATCH(find_end)(text, from);
}

std::size_t find_last_line_end(std::string_view text) {
  const auto* feed = static_cast<const char*>(memrchr(text.data(), '\n', text.size()));
  std::size_t last = feed != nullptr ? feed - text.data() : kNowhere;
  for (std::size_t next = 0; (next = find_line_end(text, last + 1)) != kNowhere;) last = next;
  return last;
}

std::uint64_t count_line_ends(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(count_ends)(text);
}

}  // namespace gpuidx
#endif
