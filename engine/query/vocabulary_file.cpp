#include "engine/query/vocabulary_file.h"

#include <string_view>

#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::string_view kSentenceEnd = "</s>";
constexpr std::size_t kLongestWord2vecWord = 98;
constexpr std::string_view kGloveUnknown = "<unk>";

}  // namespace

TermVisitor tsv_rows(Output& out) {
  return [&out](std::string_view term, const TermCounts& counts) {
    out << term << '\t' << counts.count << '\t' << counts.documents << '\n';
  };
}

TermVisitor json_rows(JsonRows& rows) {
  return [&rows](std::string_view term, const TermCounts& counts) {
    rows.add(JsonObject()
                 .add("term", term)
                 .add("count", counts.count)
                 .add("documents", counts.documents));
  };
}

std::function<bool(std::string_view)> glove_accepts(std::string& note) {
  return [&note](std::string_view term) {
    if (term == kGloveUnknown) note = "left out <unk>, which GloVe forbids";
    return term != kGloveUnknown;
  };
}

std::string write_vocabulary(const Snapshot& index, TermFilter filter, VocabularyLayout layout,
                             std::uint64_t memory, Output& out) {
  std::string note;
  TermVisitor write_row = [&](std::string_view term, const TermCounts& counts) {
    out << term << ' ' << counts.count << '\n';
  };
  JsonRows json(out);

  switch (layout) {
    case VocabularyLayout::kTsv:
      write_row = tsv_rows(out);
      break;
    case VocabularyLayout::kJson:
      write_row = json_rows(json);
      break;
    case VocabularyLayout::kWord2vec: {
      // word2vec counts each line end as a </s>, along with any that the text spells out.
      TermCounts sentence_ends = MergedTerms(index.totals(), Access::kLookUp).look_up(kSentenceEnd);
      sentence_ends.count += index.commit().size.lines;
      write_row(kSentenceEnd, sentence_ends);
      filter.accepts = [&](std::string_view term) {
        const bool is_long = term.size() > kLongestWord2vecWord;
        if (is_long) note = "left out the terms over 98 bytes, which word2vec would cut";
        return term != kSentenceEnd && !is_long;
      };
      break;
    }
    case VocabularyLayout::kGlove:
      filter.accepts = glove_accepts(note);
      break;
  }
  for_each_ranked_term(index, filter, memory, write_row);
  if (layout == VocabularyLayout::kJson) json.close();
  return note;
}

}  // namespace gpuidx
