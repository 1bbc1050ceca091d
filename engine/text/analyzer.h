#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "kernels/inverter.h"
#include "storage/analyzer_settings.h"

struct sb_stemmer;

namespace gpuidx {

// Lucene's 33 English stop words, sorted.
std::vector<std::string> english_stop_words();

// Turns text into terms. One thread at a time may use it.
class Analyzer {
 public:
  // Throws UsageError for an unknown stemmer.
  explicit Analyzer(AnalyzerSettings settings);

  const AnalyzerSettings& settings() const { return settings_; }
  TokenRules rules() const;
  bool is_stop_word(std::string_view term) const;

  // A token's term, or nothing if it is too long. The view lasts until the next call.
  std::optional<std::string_view> term_of(std::string_view token);

  // The same for a spelling, whose ASCII letters the tokenizer has put in the right case. A dropped
  // one gives the empty string, and most are given back as they are.
  std::string_view term_of_spelling(std::string_view spelling);

  // Calls `visit` with each token's term, stop words included, or with nothing for a dropped one.
  void analyze(std::string_view text,
               const std::function<void(std::optional<std::string_view>)>& visit);

 private:
  std::string_view stem(std::string_view word);

  AnalyzerSettings settings_;
  std::unordered_set<std::string_view> stop_words_;  // views of settings_
  std::size_t longest_stop_word_ = 0;
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
  std::string folded_;
  std::string terminated_;
};

}  // namespace gpuidx
