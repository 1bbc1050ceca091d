#include "engine/job/analyzer_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <string_view>
#include <vector>

#include "engine/error.h"
#include "engine/input/read_list.h"
#include "engine/text/analyzer.h"

namespace gpuidx {
namespace {

// A list is analyzed as text is, so that its words match. Lucene's lists have comments that begin
// with # and Snowball's with |.
std::vector<std::string> read_stop_words(const std::string& name,
                                         const AnalyzerSettings& settings) {
  if (name == "english") return english_stop_words();
  if (name == "none") return {};
  Analyzer analyzer({settings.tokenizer, settings.keep_case, "", {}});
  std::set<std::string> words;
  for (const std::string_view line : read_list(name)) {
    if (line.size() > 1 && line.front() == '#') continue;
    analyzer.analyze(line.substr(0, line == "|" ? 1 : line.find('|')), [&](auto term) {
      if (term) words.emplace(*term);
    });
  }
  return {words.begin(), words.end()};
}

AnalyzerSettings apply(const AnalyzerOptions& options, AnalyzerSettings settings) {
  settings.tokenizer = options.tokenizer.value_or(settings.tokenizer);
  settings.keep_case |= options.keep_case;
  if (options.stemmer) settings.stemmer = *options.stemmer == "none" ? "" : *options.stemmer;
  if (options.stop_words) settings.stop_words = read_stop_words(*options.stop_words, settings);
  return Analyzer(settings).settings();  // which checks the stemmer's name
}

}  // namespace

AnalyzerSettings resolve(const AnalyzerOptions& options) {
  AnalyzerSettings defaults;
  defaults.stop_words = english_stop_words();
  return apply(options, defaults);
}

AnalyzerSettings resolve(const AnalyzerOptions& options, const AnalyzerSettings& stored,
                         const std::string& index) {
  const std::string difference = describe_difference(apply(options, stored), stored);
  if (difference.empty()) return stored;
  throw FileError(fmt::format(
      "{}: these options differ from the index's: {}; leave them out, or build a new index", index,
      difference));
}

std::string describe_difference(const AnalyzerSettings& first, const AnalyzerSettings& second) {
  std::vector<std::string> parts;
  const auto note = [&](bool differs, std::string_view flag, auto name_of) {
    if (differs)
      parts.push_back(fmt::format("{} ({} against {})", flag, name_of(first), name_of(second)));
  };
  note(first.tokenizer != second.tokenizer, "--tokenizer",
       [](const AnalyzerSettings& s) { return tokenizer_name(s.tokenizer); });
  note(first.keep_case != second.keep_case, "--keep-case",
       [](const AnalyzerSettings& s) { return s.keep_case ? "on" : "off"; });
  note(first.stemmer != second.stemmer, "--stem",
       [](const AnalyzerSettings& s) { return s.stemmer.empty() ? "none" : s.stemmer; });
  note(first.stop_words != second.stop_words, "--stopwords", stop_words_name);
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string tokenizer_name(Tokenizer tokenizer) {
  return tokenizer == Tokenizer::kUnicode ? "unicode" : "whitespace";
}

std::string stop_words_name(const AnalyzerSettings& settings) {
  if (settings.stop_words.empty()) return "none";
  if (settings.stop_words == english_stop_words()) return "english";
  return fmt::format("a list of {}", settings.stop_words.size());
}

}  // namespace gpuidx
