// What a file holds, from its first bytes and its name.
#pragma once

#include <string_view>

#include "engine/input/read_options.h"

namespace gpuidx {

// What the extension says, past those of compression; kAuto if nothing.
Format format_by_name(std::string_view name);

bool has_compression_extension(std::string_view name);

// The formats that begin with a signature; kAuto for any other.
Format format_by_signature(std::string_view head);

// Chooses among JSON Lines, HTML and text. `named` is what the extension says.
Format format_of_text(std::string_view head, Format named);

bool is_tar(std::string_view head, std::string_view name);
bool is_html(std::string_view head);

// Whether it is a JSON array of objects, or objects spread over several lines.
bool is_spread_json(std::string_view head);

// Images and the like, by their signatures alone.
bool has_binary_signature(std::string_view head);
bool is_binary(std::string_view head);

// Whether every other byte is zero, as in UTF-16 that is mostly ASCII.
bool looks_like_utf16(std::string_view head);

}  // namespace gpuidx
