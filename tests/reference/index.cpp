#include "tests/reference/index.h"

#include <algorithm>
#include <string_view>

#include "tests/reference/words.h"

namespace gpuidx::reference {
namespace {

std::vector<std::string_view> lines(std::string_view text) {
  std::vector<std::string_view> found;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
    found.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return found;
}

void number_terms(Index& index) {
  std::vector<Term*> ranked;
  ranked.reserve(index.terms.size());
  for (auto& [text, term] : index.terms) ranked.push_back(&term);
  std::ranges::stable_sort(ranked, std::greater(), &Term::count);
  for (std::uint32_t rank = 0; rank < ranked.size(); ++rank) ranked[rank]->id = 2 + rank;
}

}  // namespace

Index invert(const std::vector<std::string>& texts, const AnalyzerSettings& settings) {
  const Term line_end{0, 0, false, {}};
  const Term gap{1, 0, false, {}};
  Index index;
  index.documents.resize(texts.size());
  std::vector<std::vector<const Term*>> streams(texts.size());
  for (std::uint32_t document = 0; document < texts.size(); ++document) {
    for (const std::string_view line : lines(texts[document])) {
      const auto line_tokens = tokens(line, settings.tokenizer);
      for (const std::string_view token : line_tokens) {
        const auto text = term(token, settings);
        if (!text) {
          ++index.dropped;
          streams[document].push_back(&gap);
          continue;
        }
        Term& found = index.terms[*text];
        found.is_stop = is_stop_word(*text, settings);
        ++found.count;
        ++found.frequencies[document];
        if (!found.is_stop) ++index.documents[document].length;
        streams[document].push_back(&found);
      }
      if (!line_tokens.empty()) streams[document].push_back(&line_end);
    }
  }
  number_terms(index);
  for (std::uint32_t document = 0; document < texts.size(); ++document) {
    for (const Term* entry : streams[document]) {
      index.documents[document].entries.push_back(entry->id);
    }
  }
  return index;
}

}  // namespace gpuidx::reference
