// A store whose address waits for a comparison holds up the loads after it. So hot loops first
// write every result in its own place, and this then squeezes out the unwanted ones.
#if defined(GPUIDX_COMPRESS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUIDX_COMPRESS_INL_H
#undef GPUIDX_COMPRESS_INL_H
#else
#define GPUIDX_COMPRESS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "kernels/cpu/set_bits.h"

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t kMostLanes = 8;
inline constexpr hn::CappedTag<std::uint32_t, kMostLanes> kWordTag;

// Copies each of `count` words to `out` unless is_left_out(i), a mask for those from i on, says so.
// Returns how many it copied. It may write to all `count` places.
template <class IsLeftOut>
HWY_INLINE std::size_t copy_unless(const std::uint32_t* words, std::size_t count,
                                   std::uint32_t* out, const IsLeftOut& is_left_out) {
  const hn::Rebind<std::uint8_t, decltype(kWordTag)> byte_tag;
  const auto kept_from = [&](std::size_t i) HWY_ATTR {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kWordTag, is_left_out(i), reinterpret_cast<std::uint8_t*>(&bits));
    return bits ^ ((1U << hn::Lanes(kWordTag)) - 1);
  };
  std::size_t size = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(kWordTag) <= count; i += hn::Lanes(kWordTag)) {
    const std::uint64_t kept = kept_from(i);
    const auto lanes = hn::PromoteTo(kWordTag, hn::LoadU(byte_tag, kSetBits[kept].data()));
    const auto all = hn::LoadU(kWordTag, words + i);
    hn::StoreU(hn::TableLookupLanes(all, hn::IndicesFromVec(kWordTag, lanes)), kWordTag,
               out + size);
    size += std::popcount(kept);
  }
  for (std::uint64_t kept = kept_from(i); i < count; ++i, kept >>= 1) {
    out[size] = words[i];
    size += kept & 1;
  }
  return size;
}

}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
