#include "engine/text/analyzer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libstemmer.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <new>
#include <utility>

#include "engine/error.h"
#include "engine/text/char_tables.h"
#include "engine/text/fold.h"

namespace gpuidx {
namespace {

sb_stemmer* new_stemmer(const std::string& name) {
  if (name.empty()) return nullptr;
  if (sb_stemmer* stemmer = sb_stemmer_new(name.c_str(), "UTF_8")) return stemmer;
  std::vector<std::string_view> known;
  for (const char** entry = sb_stemmer_list(); *entry != nullptr; ++entry) {
    known.emplace_back(*entry);
  }
  throw UsageError(
      fmt::format("there is no stemmer '{}'; choose from {}", name, fmt::join(known, ", ")));
}

}  // namespace

std::vector<std::string> english_stop_words() {
  return {"a",   "an",    "and",  "are",   "as",    "at",   "be",   "but", "by",  "for",  "if",
          "in",  "into",  "is",   "it",    "no",    "not",  "of",   "on",  "or",  "such", "that",
          "the", "their", "then", "there", "these", "they", "this", "to",  "was", "will", "with"};
}

Analyzer::Analyzer(AnalyzerSettings settings)
    : settings_(std::move(settings)),
      stop_words_(settings_.stop_words.begin(), settings_.stop_words.end()),
      stemmer_(new_stemmer(settings_.stemmer), sb_stemmer_delete) {
  for (const std::string_view word : stop_words_) {
    longest_stop_word_ = std::max(longest_stop_word_, word.size());
  }
}

bool Analyzer::is_stop_word(std::string_view term) const {
  return term.size() <= longest_stop_word_ && stop_words_.contains(term);
}

TokenRules Analyzer::rules() const {
  const bool whitespace = settings_.tokenizer == Tokenizer::kWhitespace;
  return {whitespace ? kWhitespaceChars : kUnicodeChars, whitespace, !settings_.keep_case};
}

std::optional<std::string_view> Analyzer::term_of(std::string_view token) {
  if (token.size() > kMaxSpellingBytes) return std::nullopt;
  fold(token, settings_.keep_case, folded_);
  if (folded_.size() > kMaxTermBytes) return std::nullopt;
  return stemmer_ == nullptr || is_stop_word(folded_) ? folded_ : stem(folded_);
}

std::string_view Analyzer::term_of_spelling(std::string_view spelling) {
  const bool is_term =
      stemmer_ == nullptr && spelling.size() <= kMaxTermBytes && is_settled(spelling);
  return is_term ? spelling : term_of(spelling).value_or("");
}

// No word may become a stop word here: a term alone must tell whether it is one.
std::string_view Analyzer::stem(std::string_view word) {
  const sb_symbol* bytes =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  if (bytes == nullptr) throw std::bad_alloc();
  const std::string_view stem(reinterpret_cast<const char*>(bytes),
                              sb_stemmer_length(stemmer_.get()));
  return stem.empty() || stem.size() > kMaxTermBytes || is_stop_word(stem) ? word : stem;
}

void Analyzer::analyze(std::string_view text,
                       const std::function<void(std::optional<std::string_view>)>& visit) {
  if (text.size() >= std::numeric_limits<std::int32_t>::max()) {
    throw UsageError("a text to analyze must be under 2 GiB");
  }
  terminated_.assign(text).push_back('\n');
  for_each_token(rules().chars, reinterpret_cast<const std::uint8_t*>(terminated_.data()), 0,
                 static_cast<std::uint32_t>(text.size()),
                 [&](std::uint32_t begin, std::uint32_t end) {
                   visit(term_of(text.substr(begin, end - begin)));
                 });
}

}  // namespace gpuidx
