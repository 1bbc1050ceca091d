// Two terms' size classes stand side by side at about one place in a hundred. So the classes are
// searched, a vector at a time, and only the entries at those places are unpacked.
#include "kernels/cpu/packed_pairs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "kernels/common/stream_reader.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/packed_pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 32>;

// A slot is a byte of classes, with the two entries that it describes.
constexpr std::uint32_t kSlots = kStreamBlock / 2;
constexpr std::uint32_t kLanes = hn::MaxLanes(Bytes());
constexpr std::uint32_t kVectors = kSlots / kLanes;
constexpr std::uint32_t kSummedAtOnce = 4;  // widths of slots, whose sum fits in a byte
constexpr std::uint32_t kLowClass = (1U << kSizeClassBits) - 1;
constexpr std::size_t kPrefetchBytes = 1024;
constexpr std::size_t kCacheLine = 64;

alignas(16) constexpr auto kClassWidths = [] {
  std::array<std::uint8_t, kLowClass + 1> widths{};
  for (std::uint32_t c = 0; c < widths.size(); ++c) widths[c] = class_width(c);
  return widths;
}();

// From kSlots - n on, it is a mask for the first n slots.
constexpr auto kFirstSlots = [] {
  std::array<std::uint8_t, std::size_t{2} * kSlots> mask{};
  std::fill_n(mask.begin(), kSlots, 0xFF);
  return mask;
}();

// A block, with class 0 in the slots past its end. That is a line end, and takes no bits.
class Block {
 public:
  HWY_INLINE Block(ByteReader& in, std::uint32_t entries) {
    const std::string_view classes = in.bytes((entries + 1) / 2);
    classes_ = reinterpret_cast<const std::uint8_t*>(classes.data());
    if (classes.size() < kSlots) {
      padded_ = {};
      std::memcpy(padded_.data(), classes.data(), classes.size());
      classes_ = padded_.data();
    }
    const Bytes tag;
    const auto width_of = hn::LoadDup128(tag, kClassWidths.data());
#pragma GCC unroll 8
    for (std::uint32_t at = 0; at < kSlots; at += kLanes) {
      const auto both = hn::LoadU(tag, classes_ + at);
      const auto low = hn::TableLookupBytes(width_of, hn::And(both, hn::Set(tag, kLowClass)));
      const auto high = hn::TableLookupBytes(width_of, hn::ShiftRight<kSizeClassBits>(both));
      hn::Store(hn::Add(low, high), tag, &widths_[at]);
    }
    bits_ = bits_before(kSlots);
    offsets_ = in.bytes(bytes_for_bits(bits_)).data();
  }

  // The slots but the last in which an entry of the first class may be followed by one of the
  // second.
  HWY_INLINE __uint128_t slots_with(std::uint8_t first, std::uint8_t second) const {
    const Bytes tag;
    const auto low = hn::Set(tag, kLowClass);
    const auto is = [&](auto bytes, std::uint8_t byte)
                        HWY_ATTR { return hn::Eq(bytes, hn::Set(tag, byte)); };
    __uint128_t slots = 0;
#pragma GCC unroll 8
    for (std::uint32_t at = 0; at < kSlots; at += kLanes) {
      const auto here = hn::LoadU(tag, classes_ + at);
      const auto next = hn::LoadU(tag, classes_ + at + 1);
      const auto within = is(here, first | second << kSizeClassBits);
      const auto ends_with_first =
          hn::Or(is(hn::AndNot(low, here), first << kSizeClassBits), is(here, first));
      const auto starts_with_second =
          hn::Or(is(hn::And(low, next), second), is(next, second << kSizeClassBits));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Or(within, hn::And(ends_with_first, starts_with_second)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      slots |= __uint128_t{bits} << at;
    }
    return slots << 1 >> 1;
  }

  HWY_INLINE std::uint32_t bits_before(std::uint32_t slot) const {
    const Bytes tag;
    const hn::Repartition<std::uint64_t, Bytes> wide;
    auto total = hn::Zero(wide);
    auto sums = hn::Zero(tag);
#pragma GCC unroll 8
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const auto is_before = hn::LoadU(tag, &kFirstSlots[kSlots - slot + v * kLanes]);
      sums = hn::Add(sums, hn::And(is_before, hn::Load(tag, &widths_[std::size_t{v} * kLanes])));
      if ((v + 1) % kSummedAtOnce != 0) continue;
      total = hn::Add(total, hn::SumsOf8(sums));
      sums = hn::Zero(tag);
    }
    return hn::GetLane(hn::SumOfLanes(wide, total));
  }

  HWY_INLINE std::uint32_t width(std::uint32_t slot) const { return widths_[slot]; }

  // `bit` is the slot's bits_before().
  HWY_INLINE EntryPair entries(std::uint32_t slot, std::uint32_t bit) const {
    return kClassPairs[classes_[slot]].unpack(offsets_, bit);
  }

  HWY_INLINE EntryPair last_entries() const {
    return entries(kSlots - 1, bits_ - width(kSlots - 1));
  }

 private:
  alignas(kLanes) std::array<std::uint8_t, kSlots> widths_;
  std::array<std::uint8_t, kSlots + 1> padded_;
  const std::uint8_t* classes_;
  const char* offsets_;
  std::uint32_t bits_;
};

std::uint32_t count_pairs(std::string_view stream, std::uint32_t entries, TermId first,
                          TermId second) {
  // Those that begin in one slot, given the next.
  const auto pairs_in = [=](EntryPair here, EntryPair next) {
    const auto is_pair = [=](TermId a, TermId b, TermId c) {
      const TermId follower = b | (c & -static_cast<TermId>(b == kLineEnd));
      return static_cast<std::uint32_t>(((a ^ first) | (follower ^ second)) == 0);
    };
    return is_pair(here.first, here.second, next.first) +
           is_pair(here.second, next.first, next.second);
  };
  const std::uint8_t first_class = stream_code(first).size_class;
  const std::uint8_t second_class = stream_code(second).size_class;
  ByteReader in(stream);
  EntryPair last{kLineEnd, kLineEnd};  // of the block before
  std::uint32_t count = 0;
  while (entries > 0) {
    const char* const soon = in.rest().data() + kPrefetchBytes;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < 6 * kCacheLine; at += kCacheLine) __builtin_prefetch(soon + at);
    const std::uint32_t size = std::min(entries, kStreamBlock);
    entries -= size;
    const Block block(in, size);
    count += pairs_in(last, block.entries(0, 0));
    last = block.last_entries();
    for (auto slots = block.slots_with(first_class, second_class); slots != 0; slots &= slots - 1) {
      const std::uint32_t slot = std::countr_zero(slots);
      const std::uint32_t bit = block.bits_before(slot);
      count += pairs_in(block.entries(slot, bit), block.entries(slot + 1, bit + block.width(slot)));
    }
  }
  return count + pairs_in(last, {kLineEnd, kLineEnd});
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(count_pairs);

std::uint32_t count_packed_pairs(std::string_view stream, std::uint32_t entries, TermId first,
                                 TermId second) {
  return HWY_DYNAMIC_DISPATCH(count_pairs)(stream, entries, first, second);
}

}  // namespace gpuidx
#endif
