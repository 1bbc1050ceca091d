#include "engine/text/lexicon_builder.h"

#include <algorithm>
#include <memory>
#include <ranges>

#include "engine/text/analyzer.h"
#include "kernels/common/short_strings.h"
#include "kernels/cpu/string_sorter.h"

namespace gpuidx {
namespace {

bool is_short_ascii(const char* text, std::size_t size) {
  constexpr __uint128_t kHighBits = ~__uint128_t{0} / 0xFF * 0x80;
  return (prefix_of(text, size) & kHighBits) == 0;
}

// Folds a segment's spellings and sorts the terms, which brings equal ones together.
class LexiconBuilder {
 public:
  explicit LexiconBuilder(const AnalyzerSettings& settings) : analyzer_(settings) {}

  TokenRules rules() const { return analyzer_.rules(); }

  const Lexicon& build(const StringList& spellings) {
    fold_all(spellings);
    StringList& terms = lexicon_.terms;
    terms.bytes.resize(text_.size());
    terms.offsets.resize(1 + places_.size());
    lexicon_.term_of.resize(places_.size());
    std::uint32_t count = 0;
    sorter_.sort(text_.data(), places_);
    sorter_.for_each([&](std::uint32_t spelling, std::string_view term, bool is_repeat) {
      if (!is_repeat && !term.empty()) {
        copy_with_slack(term, &terms.bytes[terms.offsets[count]]);
        terms.offsets[count + 1] = terms.offsets[count] + term.size();
        ++count;
      }
      lexicon_.term_of[spelling] = term.empty() ? Lexicon::kDropped : count - 1;
    });
    terms.offsets.resize(1 + count);
    terms.bytes.resize(terms.offsets.back());
    terms.bytes.append(kStringSlack, '\0');
    mark_stop_words();
    return lexicon_;
  }

 private:
  // Each term takes its spelling's place in a copy of the list, or follows the list if it is
  // longer. Most spellings are their own terms.
  void fold_all(const StringList& spellings) {
    const bool stems = !analyzer_.settings().stemmer.empty();
    text_.assign(spellings.bytes).append(kStringSlack, '\0');
    places_.resize(spellings.size());
    for (std::uint32_t i = 0; i < spellings.size(); ++i) {
      StringPlace& place =
          places_[i] = {spellings.offsets[i], spellings.offsets[i + 1] - spellings.offsets[i]};
      if (!stems && place.size <= kStringSlack && is_short_ascii(&text_[place.begin], place.size))
        continue;
      const std::string_view term = analyzer_.term_of_spelling(spellings[i]);
      if (term.size() > place.size) {
        place.begin = text_.size();
        text_.append(term);
      } else {
        term.copy(&text_[place.begin], term.size());
      }
      place.size = term.size();
    }
    text_.append(kStringSlack, '\0');
  }

  void mark_stop_words() {
    const StringList& terms = lexicon_.terms;
    const auto places = std::views::iota(0U, terms.size());
    lexicon_.is_stop.assign(terms.size(), 0);
    for (const std::string_view word : analyzer_.settings().stop_words) {
      const auto found =
          std::ranges::lower_bound(places, word, {}, [&](std::uint32_t i) { return terms[i]; });
      if (found != places.end() && terms[*found] == word) lexicon_.is_stop[*found] = 1;
    }
  }

  Analyzer analyzer_;
  StringSorter sorter_;
  std::string text_;
  std::vector<StringPlace> places_;  // of each spelling's term
  Lexicon lexicon_;
};

}  // namespace

InverterOptions inverter_options(const AnalyzerSettings& settings) {
  const auto builder = std::make_shared<LexiconBuilder>(settings);
  return {.rules = builder->rules(), .fold = [builder](const StringList& spellings) -> const auto& {
            return builder->build(spellings);
          }};
}

}  // namespace gpuidx
