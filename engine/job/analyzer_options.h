#pragma once

#include <optional>
#include <string>

#include "storage/analyzer_settings.h"

namespace gpuidx {

// What a user says about analysis. What is left unsaid comes from the index, or is the default.
struct AnalyzerOptions {
  std::optional<Tokenizer> tokenizer;
  bool keep_case = false;                 // false is unsaid
  std::optional<std::string> stemmer;     // a Snowball name, or "none"
  std::optional<std::string> stop_words;  // "english", "none" or a file
};

// The settings for a new index. Throws UsageError or FileError.
AnalyzerSettings resolve(const AnalyzerOptions& options);

// The settings of `index`, which are `stored`. Throws FileError if the options differ from them.
AnalyzerSettings resolve(const AnalyzerOptions& options, const AnalyzerSettings& stored,
                         const std::string& index);

// The flags that differ between two analyzers, with each one's value in both; empty if none do.
std::string describe_difference(const AnalyzerSettings& first, const AnalyzerSettings& second);

std::string tokenizer_name(Tokenizer tokenizer);

// "english", "none", or how many words the list has.
std::string stop_words_name(const AnalyzerSettings& settings);

}  // namespace gpuidx
