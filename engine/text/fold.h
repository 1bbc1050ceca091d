#pragma once

#include <string>
#include <string_view>

namespace gpuidx {

bool is_ascii(std::string_view text);

// The text with U+FFFD for whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

// Replaces `folded` with a token's standard spelling: in NFC, with straight apostrophes, without
// invisible marks and, unless `keep_case`, in lower case. The token is valid UTF-8.
void fold(std::string_view token, bool keep_case, std::string& folded);

// True only if folding would change nothing but the case of ASCII letters. It is far quicker than
// fold(), and true of nearly all such tokens.
bool is_settled(std::string_view token);

}  // namespace gpuidx
