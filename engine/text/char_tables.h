// The tokenizers' tables, which make_char_tables.cpp writes during the build.
#pragma once

#include "kernels/common/word_rules.h"

namespace gpuidx {

extern const CharTable kUnicodeChars;
extern const CharTable kWhitespaceChars;

}  // namespace gpuidx
