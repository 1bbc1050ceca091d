#pragma once

#include <cstddef>

#include "engine/input/window.h"

namespace gpuidx {

// Where to cut the text that begins at `begin` in the window and is longer than kTextCutBytes:
// before the first white space past that size. If there is none for as far again, another break
// between words will do. Returns the window's size if the stream stops first.
std::size_t find_text_cut(Window& window, std::size_t begin);

}  // namespace gpuidx
