#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpuidx {

bool is_utf8(std::string_view text);

// Turns each byte that is not valid UTF-8 into a space. Returns whether there was any.
bool blank_invalid_utf8(std::span<char> text);

// Appends a name or URL, with each byte that is not valid UTF-8 written as %XX.
void append_as_utf8(std::string_view name, std::string& out);

}  // namespace gpuidx
