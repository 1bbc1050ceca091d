// Other charsets become UTF-8 through ICU. A byte that the charset does not allow becomes 0xFF, so
// that it is found and counted where invalid UTF-8 is.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/input/buffer.h"
#include "engine/input/byte_stream.h"

namespace gpuidx {

inline constexpr std::string_view kUtf8 = "UTF-8";

// ICU's name for the charset that browsers mean by `label`; empty if there is none.
std::string_view find_charset(std::string_view label);

// The charset whose byte order mark `bytes` begin with; empty if there is none.
std::string_view marked_charset(std::string_view bytes);

// Whether the charset writes ASCII in more than a byte.
bool is_wide(std::string_view charset);

// These two take a name that the functions above gave.
void convert_to_utf8(std::string_view charset, std::string_view bytes, Buffer& out);
std::unique_ptr<ByteStream> convert_to_utf8(std::string_view charset, ByteStream& source);

}  // namespace gpuidx
