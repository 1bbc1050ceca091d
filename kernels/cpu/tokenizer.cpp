#include "kernels/cpu/tokenizer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "kernels/common/word_masks.h"
#include "kernels/cpu/set_bits.h"
#include "kernels/cpu/two_byte_letters.h"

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
    }
  }
  return window;
}

// They matter only beside other than ASCII.
HWY_INLINE Mask find_quotes(const std::uint8_t* at) {
  Mask quotes = 0;
  for (std::size_t i = 0; i < kWindow; i += hn::Lanes(Bytes())) {
    const Vector v = hn::LoadU(Bytes(), at + i);
    quotes |= bits(hn::Or(is(v, '\''), is(v, '"')), i);
  }
  return quotes;
}

// For each byte, a table's entry for it as the first of two.
HWY_INLINE Vector look_up(const TwoByteLetters::Table& table, Vector first) {
  const Bytes tag;
  const Vector low = hn::And(first, hn::Set(tag, 0x0F));
  return hn::IfThenElse(hn::TestBit(first, hn::Set(tag, 0x10)),
                        hn::TableLookupBytes(hn::LoadDup128(tag, &table[0x10]), low),
                        hn::TableLookupBytes(hn::LoadDup128(tag, table.data()), low));
}

// The first bytes of kTwoByteLetters, but for × and ÷.
HWY_INLINE Mask find_two_byte_letters(const std::uint8_t* at) {
  const hn::RebindToSigned<Bytes> tag;
  Mask letters = 0;
  for (std::size_t i = 0; i < kWindow; i += hn::Lanes(tag)) {
    const Vector first = hn::LoadU(Bytes(), at + i);
    const Vector second = hn::LoadU(Bytes(), at + i + 1);
    const auto as_signed = [tag](Vector v) HWY_ATTR { return hn::BitCast(tag, v); };
    const auto is_outside =
        hn::Or(hn::Lt(as_signed(second), as_signed(look_up(kTwoByteLetters.lowest, first))),
               hn::Gt(as_signed(second), as_signed(look_up(kTwoByteLetters.highest, first))));
    const auto is_sign = hn::And(is(first, '\xC3'), hn::Or(is(second, '\x97'), is(second, '\xB7')));
    const auto is_not_letter = hn::Or(is_sign, hn::RebindMask(Bytes(), is_outside));
    letters |= bits(hn::AndNot(is_not_letter, is_within(first, '\xC0', '\xDF')), i);
  }
  return letters;
}

// Writes base + i for each set bit i, and some rubbish after. It has no branch to mispredict.
HWY_INLINE void write_positions(Mask mask, std::uint32_t base, std::uint32_t* out) {
  constexpr std::size_t kBits = 8;
  const hn::CappedTag<std::uint32_t, kBits> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
  auto first = hn::Set(tag, base);
#pragma GCC unroll 8
  for (std::size_t byte = 0; byte < sizeof mask; ++byte) {
    const std::size_t bits = mask >> byte * kBits & 0xFF;
    for (std::size_t i = 0; i < kBits; i += hn::Lanes(tag)) {
      const auto places = hn::PromoteTo(tag, hn::LoadU(byte_tag, &kSetBits[bits][i]));
      hn::StoreU(hn::Add(first, places), tag, out + i);
    }
    out += std::popcount(bits);
    first = hn::Add(first, hn::Set(tag, kBits));
  }
}

// Where runs begin and end in one stride. Each CR or LF is a run of its own.
struct Edges {
  Mask begins;
  Mask ends;
  Mask irregular_ends;
  bool run_is_open;  // one began before the stride, and has not ended
};

// Finds the edges, stride after stride.
template <bool Whitespace>
class EdgeFinder {
 public:
  // A loop of its own keeps the classes' constants in registers.
  HWY_NOINLINE void find(const std::uint8_t* text, std::span<Edges> strides) {
    Before before = before_;
    for (Edges& edges : strides) {
      Window window = classify_window<Whitespace>(text - 1);
      if (window.bytes.non_ascii != 0) [[unlikely]] {
        if constexpr (!Whitespace) window.bytes.quote = find_quotes(text - 1);
        const Mask firsts = find_two_byte_letters(text - 1);
        const Mask letters = firsts | firsts << 1 | before.two_byte_letter;
        before.two_byte_letter = firsts >> (kStride - 1) & 1;
        window.bytes.letter |= letters;
        window.bytes.non_ascii &= ~letters;
      }
      edges = next(window, before);
      text += kStride;
    }
    before_ = before;
  }

 private:
  // Of the byte before a stride.
  struct Before {
    Mask inside = 0;
    Mask line_end = 0;
    Mask irregular = 0;
    Mask two_byte_letter = 0;  // it ends one
  };

  static HWY_INLINE Edges next(const Window& window, Before& before) {
    const RunMasks<Mask> runs = find_runs(window.bytes);
    const Mask inside = runs.inside >> 1 & kStrideBits;
    const Mask line_end = window.line_end >> 1 & kStrideBits;
    const Mask after_inside = inside << 1 | before.inside;
    // Adding any of a run's own bits to it carries a one out to the byte just past its end.
    const Mask carried =
        inside + ((runs.irregular >> 1 & kStrideBits) | (before.irregular & inside));
    const Edges edges{
        .begins = (inside & ~after_inside) | line_end,
        .ends = ((after_inside & ~inside) | line_end << 1 | before.line_end) & kStrideBits,
        .irregular_ends = (carried | before.irregular) & ~inside & kStrideBits,
        .run_is_open = (before.inside | before.line_end) != 0};
    before.inside = inside >> (kStride - 1);
    before.line_end = line_end >> (kStride - 1);
    before.irregular = carried >> kStride;
    return edges;
  }

  Before before_;
};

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
  HWY_INLINE void add_plain(const Edges& edges, std::uint32_t base) {
    const std::size_t size = group_.size;
    write_positions(edges.begins, base, &group_.begins[size + (edges.run_is_open ? 1 : 0)]);
    write_positions(edges.ends, base, &group_.ends[size]);
    group_.size = size + std::popcount(edges.ends);
    if (group_.size >= TokenGroup::kFull) flush();
  }

  HWY_NOINLINE void add_mixed(const Edges& edges, std::uint32_t base) {
    auto [begins, ends, irregular, run_is_open] = edges;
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
  EdgeFinder<Whitespace> finder;
  std::array<Edges, 64> some;
  for (std::uint32_t base = 0; base <= size;) {
    const std::span strides(some.data(),
                            std::min<std::size_t>(some.size(), (size - base) / kStride + 1));
    finder.find(text + base, strides);
    for (const Edges& edges : strides) {
      if (edges.irregular_ends == 0) {
        grouper.add_plain(edges, base);
      } else {
        grouper.add_mixed(edges, base);
      }
      base += kStride;
    }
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
