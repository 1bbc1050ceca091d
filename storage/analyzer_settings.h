#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpuidx {

inline constexpr std::size_t kMaxTermBytes = 255;

enum class Tokenizer : std::uint8_t { kUnicode, kWhitespace };

// All that decides how text becomes terms. An index keeps these for life.
struct AnalyzerSettings {
  Tokenizer tokenizer = Tokenizer::kUnicode;
  bool keep_case = false;
  std::string stemmer;                  // a Snowball name, or empty
  std::vector<std::string> stop_words;  // folded, distinct and sorted

  bool operator==(const AnalyzerSettings&) const = default;
};

}  // namespace gpuidx
