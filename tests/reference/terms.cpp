#include <libstemmer.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>

#include "tests/reference/words.h"

namespace gpuidx::reference {
namespace {

constexpr std::size_t kLongestToken = 1024;
constexpr std::size_t kLongestTerm = 255;

icu::UnicodeString nfc(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer2::getNFCInstance(status)->normalize(text, status);
}

std::string folded(std::string_view token, bool keep_case) {
  const auto written = icu::UnicodeString::fromUTF8(token);
  icu::UnicodeString text;
  for (int i = 0; i < written.length(); ++i) {
    if (!is_invisible(written[i])) text.append(written[i] == u'’' ? u'\'' : written[i]);
  }
  text = nfc(text);
  if (!keep_case) {
    text = nfc(text.toLower(icu::Locale::getRoot()));
    const icu::UnicodeString dotted = u"i\u0307";
    while (text.indexOf(dotted) >= 0) text.findAndReplace(dotted, u"i");
    text = nfc(text);
  }
  std::string bytes;
  return text.toUTF8String(bytes);
}

std::string stemmed(const std::string& word, const std::string& language) {
  const std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer(
      sb_stemmer_new(language.c_str(), "UTF_8"), sb_stemmer_delete);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  return {stem, stem + sb_stemmer_length(stemmer.get())};
}

}  // namespace

bool is_stop_word(const std::string& term, const AnalyzerSettings& settings) {
  return std::ranges::binary_search(settings.stop_words, term);
}

std::optional<std::string> term(std::string_view token, const AnalyzerSettings& settings) {
  std::string word = folded(token, settings.keep_case);
  if (token.size() > kLongestToken || word.size() > kLongestTerm) return std::nullopt;
  if (settings.stemmer.empty() || is_stop_word(word, settings)) return word;
  std::string stem = stemmed(word, settings.stemmer);
  if (stem.empty() || stem.size() > kLongestTerm || is_stop_word(stem, settings)) return word;
  return stem;
}

}  // namespace gpuidx::reference
