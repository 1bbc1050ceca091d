// The word rules for ASCII, as arithmetic on masks with a bit for each byte.
//
// The masks give *runs*: stretches of bytes that no token leaves. A plain run is exactly one token.
// A run with an irregular byte holds any number, and for_each_token() finds them.
#pragma once

#include "kernels/common/host_device.h"

namespace gpuidx {

// Bit i of each mask describes byte i of a window. For the whitespace tokenizer, `letter` is all of
// ASCII but the separators, and only `letter` and `non_ascii` have bits set.
template <class Mask>
struct ByteMasks {
  Mask letter = 0;
  Mask digit = 0;
  Mask underscore = 0;
  Mask mid_letter = 0;  // : . '
  Mask mid_number = 0;  // , ; . '
  Mask quote = 0;       // ' "
  Mask non_ascii = 0;
};

template <class Mask>
struct RunMasks {
  Mask inside;     // the byte is in a run
  Mask irregular;  // the masks cannot settle the run that holds this byte
};

// The window's first and last bytes are context only: their bits in the result mean nothing.
template <class Mask>
GPUIDX_HOST_DEVICE RunMasks<Mask> find_runs(const ByteMasks<Mask>& bytes) {
  const Mask maybe_letter = bytes.letter | bytes.non_ascii;
  const Mask maybe_digit = bytes.digit | bytes.non_ascii;
  const Mask between_letters = bytes.mid_letter & (maybe_letter << 1) & (maybe_letter >> 1);
  const Mask between_digits = bytes.mid_number & (maybe_digit << 1) & (maybe_digit >> 1);
  const Mask maybe_after_hebrew = bytes.quote & (bytes.non_ascii << 1);
  const Mask word = maybe_letter | bytes.digit | bytes.underscore;
  // A run that begins with an underscore may have no letter or digit at all.
  const Mask significant = bytes.letter | bytes.digit;
  const Mask soon_significant = significant >> 1 | (bytes.underscore >> 1 & significant >> 2);
  const Mask leading_underscore = bytes.underscore & ~(word << 1) & ~soon_significant;
  return {word | between_letters | between_digits | maybe_after_hebrew,
          bytes.non_ascii | leading_underscore};
}

}  // namespace gpuidx
