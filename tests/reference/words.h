// The reference's tokens and terms: slow, plain, and taken straight from ICU's properties.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/analyzer_settings.h"

namespace gpuidx::reference {

// The tokens, as views of `text`.
std::vector<std::string_view> tokens(std::string_view text, Tokenizer tokenizer);

// Nothing if the token is dropped.
std::optional<std::string> term(std::string_view token, const AnalyzerSettings& settings);

bool is_stop_word(const std::string& term, const AnalyzerSettings& settings);

// Whether a term leaves the character out.
bool is_invisible(std::int32_t c);

}  // namespace gpuidx::reference
