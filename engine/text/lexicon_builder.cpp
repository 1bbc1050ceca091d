#include "engine/text/lexicon_builder.h"

#include <algorithm>
#include <memory>
#include <ranges>

#include "engine/text/analyzer.h"
#include "engine/text/fold.h"
#include "kernels/cpu/string_sorter.h"

namespace gpuidx {
namespace {

// Folds a segment's spellings and sorts the terms, which brings equal ones together.
class LexiconBuilder {
 public:
  explicit LexiconBuilder(const AnalyzerSettings& settings) : analyzer_(settings) {}

  TokenRules rules() const { return analyzer_.rules(); }

  const Lexicon& build(const StringList& spellings) {
    fold_all(spellings);
    lexicon_.terms.clear();
    lexicon_.term_of.resize(spellings.size());
    std::string_view previous;
    std::uint32_t place = Lexicon::kDropped;
    sorter_.for_each_sorted(folded_, [&](std::uint32_t spelling, std::string_view term) {
      if (term != previous) {
        place = lexicon_.terms.size();
        lexicon_.terms.push_back(term);
        previous = term;
      }
      lexicon_.term_of[spelling] = place;
    });
    mark_stop_words();
    return lexicon_;
  }

 private:
  // A dropped spelling folds to the empty string, which sorts before every term.
  void fold_all(const StringList& spellings) {
    const bool stems = !analyzer_.settings().stemmer.empty();
    folded_.clear();
    for (std::uint32_t i = 0; i < spellings.size(); ++i) {
      const std::string_view spelling = spellings[i];
      const bool is_term = !stems && spelling.size() <= kMaxTermBytes && is_ascii(spelling);
      folded_.push_back(is_term ? spelling : analyzer_.term_of(spelling).value_or(""));
    }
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
  StringList folded_;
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
