#include "kernels/cpu/tokenizer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/common/word_masks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tokenizer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 64>;
using Vector = hn::Vec<Bytes>;
using Mask = std::uint64_t;

// A window is 64 bytes, of which the first and last only give context.
constexpr std::uint32_t kWindow = 64;
constexpr std::uint32_t kStride = kWindow - 2;
constexpr Mask kStrideBits = (Mask{1} << kStride) - 1;

HWY_INLINE auto is(Vector v, char c) { return hn::Eq(v, hn::Set(Bytes(), c)); }

// Moves the range to the bottom of the signed bytes, where one comparison tests it.
HWY_INLINE auto is_within(Vector v, char first, char last) {
  const hn::RebindToSigned<Bytes> tag;
  const auto moved = hn::BitCast(tag, hn::Add(v, hn::Set(Bytes(), 0x80 - first)));
  return hn::RebindMask(Bytes(), hn::Lt(moved, hn::Set(tag, -0x80 + last - first + 1)));
}

HWY_INLINE Mask bits(hn::Mask<Bytes> mask, std::size_t first_byte) {
  Mask packed = 0;
  hn::StoreMaskBits(Bytes(), mask, reinterpret_cast<std::uint8_t*>(&packed));
  return packed << first_byte;
}

void copy_in_lower_case(const std::uint8_t* from, std::size_t size, std::uint8_t* to) {
  const Bytes tag;
  const std::size_t whole = size - size % hn::Lanes(tag);
  std::memcpy(to + whole, from + whole, size - whole);
  for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const Vector v = hn::LoadU(tag, (i < whole ? from : to) + i);
    const Vector case_bit = hn::IfThenElseZero(is_within(v, 'A', 'Z'), hn::Set(tag, 'a' - 'A'));
    hn::StoreU(hn::Or(v, case_bit), tag, to + i);
  }
}

struct Window {
  ByteMasks<Mask> bytes;
  Mask line_end = 0;
};

template <bool Whitespace>
HWY_INLINE Window classify_window(const std::uint8_t* at) {
  const Bytes tag;
  Window window;
  ByteMasks<Mask>& bytes = window.bytes;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kWindow; i += hn::Lanes(tag)) {
    const Vector v = hn::LoadU(tag, at + i);
    window.line_end |= bits(hn::Or(is(v, '\n'), is(v, '\r')), i);
    bytes.non_ascii |= bits(hn::TestBit(v, hn::Set(tag, 0x80)), i);
    if constexpr (Whitespace) {
      const auto space = hn::Or(is_within(v, '\t', '\r'), is_within(v, '\x1C', ' '));
      bytes.letter |= bits(hn::AndNot(space, is_within(v, '\x01', '\x7F')), i);
    } else {
      const auto mid_either = hn::Or(is(v, '.'), is(v, '\''));
      bytes.letter |= bits(is_within(hn::Or(v, hn::Set(tag, 'a' - 'A')), 'a', 'z'), i);
      bytes.digit |= bits(is_within(v, '0', '9'), i);
      bytes.underscore |= bits(is(v, '_'), i);
      bytes.mid_letter |= bits(hn::Or(mid_either, is(v, ':')), i);
      bytes.mid_number |= bits(hn::Or(mid_either, hn::Or(is(v, ','), is(v, ';'))), i);
      bytes.quote |= bits(hn::Or(is(v, '\''), is(v, '"')), i);
    }
  }
  return window;
}

// Writes base + i for each set bit i, and some rubbish after. Fixed rounds keep the branches
// predictable: most windows hold 8 to 12 tokens.
HWY_INLINE void write_positions(Mask mask, std::uint32_t base, std::uint32_t* out) {
  constexpr int kFirstRound = 12;
  constexpr int kLaterRound = 4;
  const auto write_next = [&]() HWY_ATTR {
    *out++ = base + std::countr_zero(mask);
    mask &= mask - 1;
  };
#pragma GCC unroll 12
  for (int i = 0; i < kFirstRound; ++i) write_next();
  while (mask != 0) {
#pragma GCC unroll 4
    for (int i = 0; i < kLaterRound; ++i) write_next();
  }
}

// Turns the edges of runs into groups of tokens.
class Grouper {
 public:
  Grouper(const CharTable& chars, const std::uint8_t* text, const SimdTokenizer::Consumer& consume)
      : chars_(chars), consume_(consume) {
    group_.text = text;
    group_.size = 0;
    group_.begins[0] = 0;
  }

  // While a run is open, its beginning waits in the group's next place.
  HWY_INLINE void add_plain(Mask begins, Mask ends, bool run_is_open, std::uint32_t base) {
    write_positions(begins, base, &group_.begins[group_.size + (run_is_open ? 1 : 0)]);
    write_positions(ends, base, &group_.ends[group_.size]);
    group_.size += std::popcount(ends);
    if (group_.size >= TokenGroup::kFull) flush();
  }

  void add_mixed(Mask begins, Mask ends, Mask irregular, bool run_is_open, std::uint32_t base) {
    const auto push = [this](std::uint32_t begin, std::uint32_t end) HWY_ATTR {
      group_.begins[group_.size] = begin;
      group_.ends[group_.size] = end;
      if (++group_.size >= TokenGroup::kFull) flush();
    };
    const auto take_first = [base](Mask& mask) HWY_ATTR {
      const std::uint32_t position = base + std::countr_zero(mask);
      mask &= mask - 1;
      return position;
    };
    std::uint32_t begin = run_is_open ? group_.begins[group_.size] : take_first(begins);
    while (ends != 0) {
      const bool is_irregular = (ends & -ends & irregular) != 0;
      const std::uint32_t end = take_first(ends);
      if (is_irregular) {
        for_each_token(chars_, group_.text, begin, end, push);
      } else {
        push(begin, end);
      }
      begin = take_first(begins);
    }
    group_.begins[group_.size] = begin;
  }

  void flush() {
    if (group_.size != 0) consume_(group_);
    group_.begins[0] = group_.begins[group_.size];
    group_.size = 0;
  }

 private:
  const CharTable chars_;
  const SimdTokenizer::Consumer& consume_;
  TokenGroup group_;
};

template <bool Whitespace>
void find_tokens(Grouper& grouper, const std::uint8_t* text, std::uint32_t size) {
  Mask last_inside = 0;  // of the byte before the stride; likewise the next two
  Mask last_line_end = 0;
  Mask last_irregular = 0;
  for (std::uint32_t base = 0; base <= size; base += kStride) {
    const Window window = classify_window<Whitespace>(text + base - 1);
    const RunMasks<Mask> runs = find_runs(window.bytes);
    const Mask inside = runs.inside >> 1 & kStrideBits;
    const Mask line_end = window.line_end >> 1 & kStrideBits;
    const Mask after_inside = inside << 1 | last_inside;
    const Mask begins = (inside & ~after_inside) | line_end;
    const Mask ends = ((after_inside & ~inside) | line_end << 1 | last_line_end) & kStrideBits;

    // Adding any of a run's own bits to it carries a one out to the byte just past its end.
    const Mask carried = inside + ((runs.irregular >> 1 & kStrideBits) | (last_irregular & inside));
    const Mask irregular_ends = (carried | last_irregular) & ~inside & kStrideBits;
    const bool run_is_open = (last_inside | last_line_end) != 0;
    if (irregular_ends == 0) {
      grouper.add_plain(begins, ends, run_is_open, base);
    } else {
      grouper.add_mixed(begins, ends, irregular_ends, run_is_open, base);
    }
    last_inside = inside >> (kStride - 1);
    last_line_end = line_end >> (kStride - 1);
    last_irregular = carried >> kStride;
  }
  grouper.flush();
}

// The byte before `padded` is zero.
void tokenize_text(const TokenRules& rules, std::string_view text, std::uint8_t* padded,
                   const SimdTokenizer::Consumer& consume) {
  const auto size = static_cast<std::uint32_t>(text.size());
  if (rules.lower_case) {
    copy_in_lower_case(reinterpret_cast<const std::uint8_t*>(text.data()), size, padded);
  } else {
    std::ranges::copy(text, reinterpret_cast<char*>(padded));
  }
  std::fill_n(padded + size, TokenGroup::kPadding, 0);
  Grouper grouper(rules.chars, padded, consume);
  if (rules.whitespace) {
    find_tokens<true>(grouper, padded, size);
  } else {
    find_tokens<false>(grouper, padded, size);
  }
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(tokenize_text);

void SimdTokenizer::tokenize(std::string_view text, const Consumer& consume) {
  padded_.reserve(text.size() + std::size_t{2} * TokenGroup::kPadding);
  HWY_DYNAMIC_DISPATCH(tokenize_text)(rules_, text, &padded_[TokenGroup::kPadding], consume);
}

}  // namespace gpuidx
#endif
