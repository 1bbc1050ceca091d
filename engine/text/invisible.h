#pragma once

#include <unicode/uchar.h>

namespace gpuidx {

// Whether folding removes the character: a soft hyphen, a direction mark or a byte order mark.
inline bool is_invisible(UChar32 c) {
  return c == 0x00AD || c == 0xFEFF || u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL) != 0;
}

}  // namespace gpuidx
