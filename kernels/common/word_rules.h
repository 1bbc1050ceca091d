// The word rules of Unicode UAX #29, one character at a time.
//
// A token begins at a word character that no earlier token has taken, and grows for as long as the
// rules forbid a break. Every text ends in a line feed, which stops each loop here, so none needs
// a bound.
#pragma once

#include <cstdint>

#include "kernels/common/host_device.h"

namespace gpuidx {

// A token spelled with more bytes than this is dropped without being folded.
inline constexpr std::uint32_t kMaxSpellingBytes = 1024;

// Word_Break values, merged where tokens cannot tell them apart.
enum class WordClass : std::uint8_t {
  kOther,
  kLetter,
  kHebrew,
  kDigit,
  kKatakana,
  kConnector,  // ExtendNumLet, such as the underscore
  kComplex,    // Line_Break=SA: Thai, Lao, Khmer, Myanmar
  kIdeograph,  // any other letter or digit: a token by itself
  kMidLetter,
  kMidNumber,
  kMidEither,
  kSingleQuote,
  kDoubleQuote,
  kMark,    // Extend and Format
  kJoiner,  // U+200D
  kPictograph,
};

// A tokenizer is a table of classes: that of code point c is
// classes[pages[c / kPageSize] * kPageSize + c % kPageSize].
struct CharTable {
  static constexpr std::uint32_t kPageSize = 128;
  static constexpr std::uint32_t kPageCount = 0x110000 / kPageSize;
  static constexpr std::uint8_t kClassMask = 0x0F;
  static constexpr std::uint8_t kSignificant = 0x10;

  const std::uint16_t* pages;   // kPageCount entries; page 0 comes first in `classes`
  const std::uint8_t* classes;  // a WordClass, plus kSignificant
  std::uint32_t class_count;
};

struct Char {
  WordClass word_class;
  bool significant;  // a token must hold at least one such character
  std::uint32_t size;
};

GPUIDX_HOST_DEVICE bool is_continuation(std::uint8_t byte) { return (byte & 0xC0) == 0x80; }

GPUIDX_HOST_DEVICE std::uint8_t entry_in(const CharTable& table, std::uint32_t code) {
  const std::uint32_t page = table.pages[code / CharTable::kPageSize];
  return table.classes[page * CharTable::kPageSize + code % CharTable::kPageSize];
}

GPUIDX_HOST_DEVICE Char classify(const CharTable& table, std::uint32_t code, std::uint32_t size) {
  const std::uint8_t entry = entry_in(table, code);
  return {static_cast<WordClass>(entry & CharTable::kClassMask),
          (entry & CharTable::kSignificant) != 0, size};
}

// The character at `at`. A byte that does not begin valid UTF-8 is a kOther of size 1.
GPUIDX_HOST_DEVICE Char read_char(const CharTable& table, const std::uint8_t* at) {
  const Char invalid{WordClass::kOther, false, 1};
  const std::uint32_t lead = at[0];
  if (lead < 0x80) return classify(table, lead, 1);
  if (lead < 0xC2 || !is_continuation(at[1])) return invalid;
  std::uint32_t tail = at[1] & 0x3FU;
  if (lead < 0xE0) return classify(table, (lead & 0x1FU) << 6 | tail, 2);
  if (!is_continuation(at[2])) return invalid;
  tail = tail << 6 | (at[2] & 0x3FU);
  if (lead < 0xF0) {
    const std::uint32_t code = (lead & 0x0FU) << 12 | tail;
    return code < 0x800 ? invalid : classify(table, code, 3);  // surrogates are kOther in the table
  }
  if (!is_continuation(at[3])) return invalid;
  const std::uint32_t code = (lead & 0x0FU) << 18 | tail << 6 | (at[3] & 0x3FU);
  return code < 0x10000 || code > 0x10FFFF ? invalid : classify(table, code, 4);
}

template <class... Classes>
GPUIDX_HOST_DEVICE bool is_one_of(WordClass word_class, Classes... classes) {
  return ((... | (1U << static_cast<unsigned>(classes))) >> static_cast<unsigned>(word_class)) & 1U;
}

GPUIDX_HOST_DEVICE bool opens_token(WordClass c) {
  return c >= WordClass::kLetter && c <= WordClass::kIdeograph;
}

// WB4: these belong to the character before them, and the other rules look through them.
GPUIDX_HOST_DEVICE bool is_attached(WordClass c) {
  return is_one_of(c, WordClass::kMark, WordClass::kJoiner);
}

GPUIDX_HOST_DEVICE bool is_middle(WordClass c) {
  return c >= WordClass::kMidLetter && c <= WordClass::kDoubleQuote;
}

// WB5, WB8 to WB10, WB13 to WB13b and the run of SA: no break between two word characters.
GPUIDX_HOST_DEVICE bool joins(WordClass before, WordClass after) {
  using W = WordClass;
  if (before == after) return before >= W::kLetter && before <= W::kComplex;
  if (before == W::kKatakana) return after == W::kConnector;
  if (after == W::kKatakana) return before == W::kConnector;
  return is_one_of(before, W::kLetter, W::kHebrew, W::kDigit, W::kConnector) &&
         is_one_of(after, W::kLetter, W::kHebrew, W::kDigit, W::kConnector);
}

// WB6, WB7, WB7b, WB7c, WB11 and WB12: no break on either side of `middle`.
GPUIDX_HOST_DEVICE bool bridges(WordClass before, WordClass middle, WordClass after) {
  using W = WordClass;
  if (middle == W::kDoubleQuote) return before == W::kHebrew && after == W::kHebrew;
  if (before == W::kDigit) {
    return after == W::kDigit && is_one_of(middle, W::kMidNumber, W::kMidEither, W::kSingleQuote);
  }
  return is_one_of(before, W::kLetter, W::kHebrew) && is_one_of(after, W::kLetter, W::kHebrew) &&
         is_one_of(middle, W::kMidLetter, W::kMidEither, W::kSingleQuote);
}

// The class of the first character from `at` on that is not attached to the one before it.
GPUIDX_HOST_DEVICE WordClass next_base_class(const CharTable& table, const std::uint8_t* at) {
  Char c = read_char(table, at);
  while (is_attached(c.word_class)) {
    at += c.size;
    c = read_char(table, at);
  }
  return c.word_class;
}

struct Word {
  std::uint32_t end;
  bool is_token;  // false for the likes of "___"
  Char next;      // the character at `end`
};

// Follows the word whose first character, `first`, is at `begin` and opens a token.
GPUIDX_HOST_DEVICE Word scan_word(const CharTable& table, const std::uint8_t* text,
                                  std::uint32_t begin, Char first) {
  Word word{begin + first.size, first.significant, {}};
  WordClass base = first.word_class;
  WordClass previous = base;
  for (;;) {
    const Char c = word.next = read_char(table, text + word.end);
    if (joins(base, c.word_class)) {
      base = c.word_class;
    } else if (is_middle(c.word_class)) {
      const WordClass after = next_base_class(table, text + word.end + c.size);
      if (bridges(base, c.word_class, after)) {
        base = after;
      } else if (base == WordClass::kHebrew && c.word_class == WordClass::kSingleQuote) {  // WB7a
        base = WordClass::kOther;
      } else {
        return word;
      }
    } else if (previous == WordClass::kJoiner && c.word_class == WordClass::kPictograph) {  // WB3c
      base = WordClass::kOther;
    } else if (!is_attached(c.word_class)) {
      return word;
    }
    previous = c.word_class;
    word.is_token |= c.significant;
    word.end += c.size;
  }
}

// Calls emit(begin, end) for each token that begins in [from, to). No token may span `from`.
template <class Emit>
GPUIDX_HOST_DEVICE void for_each_token(const CharTable& table, const std::uint8_t* text,
                                       std::uint32_t from, std::uint32_t to, Emit&& emit) {
  while (from < to) {
    Char c = read_char(table, text + from);
    while (opens_token(c.word_class)) {
      const Word word = scan_word(table, text, from, c);
      if (word.is_token) emit(from, word.end);
      if (word.end >= to) return;
      from = word.end;
      c = word.next;
    }
    from += c.size;
  }
}

}  // namespace gpuidx
