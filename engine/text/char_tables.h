// The tokenizers' tables, which make_char_tables.cpp writes during the build.
#pragma once

#include "kernels/common/word_rules.h"

namespace gpuidx {

extern const CharTable kUnicodeChars;
extern const CharTable kWhitespaceChars;

// In the first table's entries: folding leaves the character alone, whatever stands beside it that
// also has this bit.
inline constexpr std::uint8_t kSettled = 0x20;

}  // namespace gpuidx
