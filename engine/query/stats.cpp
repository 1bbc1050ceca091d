#include "engine/query/stats.h"

#include "engine/job/analyzer_options.h"
#include "engine/query/ranked_terms.h"

namespace gpuidx {

std::vector<IndexStats::Figure> IndexStats::figures() const {
  const AnalyzerSettings& analyzer = settings.analyzer;
  return {
      {"documents", size.documents},
      {"tokens", size.tokens},
      {"terms", terms},
      {"complete", complete},
      {"stopword_tokens", size.tokens - size.length},
      {"dropped_tokens", size.dropped},
      {"text_bytes", size.text_bytes},
      {"files", std::uint64_t{inputs.size()}},
      {"format", std::uint64_t{format}},
      {"tokenizer", tokenizer_name(analyzer.tokenizer)},
      {"keep_case", analyzer.keep_case},
      {"stem", analyzer.stemmer.empty() ? "none" : analyzer.stemmer},
      {"stopwords", stop_words_name(analyzer)},
      {"counts_only", settings.counts_only},
      {"dedup", settings.dedup},
  };
}

IndexStats read_stats(const Snapshot& index) {
  const Commit& commit = index.commit();
  IndexStats stats{commit.format,    commit.settings, commit.size, count_terms(index),
                   index.complete(), index.inputs(),  {}};
  for (const InputRecord& input : stats.inputs) stats.account += input.whole_account();
  return stats;
}

}  // namespace gpuidx
