#include "engine/api/index.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/job/idle_pool.h"
#include "engine/job/overwrite.h"
#include "engine/query/ciff_export.h"
#include "engine/query/compare.h"
#include "engine/query/frequency.h"
#include "engine/query/report.h"
#include "engine/query/search.h"
#include "engine/query/snippet.h"
#include "engine/query/token_export.h"
#include "engine/query/top_ngrams.h"
#include "engine/query/verify.h"

namespace gpuidx {
namespace {

std::vector<std::string> terms_in(std::string_view text, Analyzer& analyzer) {
  std::vector<std::string> terms;
  analyzer.analyze(text, [&](std::optional<std::string_view> term) {
    if (term) terms.emplace_back(*term);
  });
  return terms;
}

}  // namespace

// An OpenIndex serves one call at a time, so there are as many as there have been calls at once.
class Index::State {
 public:
  // Files are opened when first needed, perhaps from another working directory.
  State(const std::filesystem::path& folder, const Resources& given)
      : snapshot(std::filesystem::current_path() / folder),
        resources(given),
        memory(given.working_memory()) {}

  // One that has thrown is not used again.
  template <class Question>
  auto ask(Question question) {
    std::unique_ptr<OpenIndex> open = idle_.take(snapshot, resources, memory);
    auto answer = question(*open);
    idle_.give_back(std::move(open));
    return answer;
  }

  const Snapshot snapshot;
  const Resources resources;
  const std::uint64_t memory;

 private:
  IdlePool<OpenIndex> idle_;
};

Index::Index(const std::filesystem::path& folder, const Resources& resources)
    : state_(std::make_shared<State>(folder, resources)) {}

const Snapshot& Index::snapshot() const { return state_->snapshot; }

const Resources& Index::resources() const { return state_->resources; }

IndexStats Index::stats() const { return read_stats(snapshot()); }

std::vector<std::string> Index::verify() const { return gpuidx::verify(snapshot(), resources()); }

TermCounts Index::freq(std::string_view query) const {
  return state_->ask([&](OpenIndex& index) {
    QueryCounter counter(index);
    counter.add(query);
    return counter.count().front().counts;
  });
}

std::vector<TermCounts> Index::freq(std::span<const std::string> queries) const {
  return state_->ask([&](OpenIndex& index) {
    std::vector<TermCounts> counts;
    for (const Frequency& answer : frequencies(index, queries)) counts.push_back(answer.counts);
    return counts;
  });
}

TermList Index::vocab(const TermFilter& filter, std::uint64_t ngram) const {
  const std::uint64_t memory = state_->memory / 2;  // for the ranking, and for the list
  const std::uint64_t limit = std::min(memory, Vocabulary::kMostBytes);
  TermList list;
  const auto keep = [&](std::string_view term, const TermCounts& counts) {
    const std::uint64_t size = list.counts.size();
    if (list.terms.bytes.size() + term.size() + size * (sizeof counts + sizeof(WordId)) > limit) {
      throw MemoryLimitError(fmt::format(
          "the terms do not fit in memory; use --max-size {} or less, or a higher --min-count",
          size));
    }
    list.terms.push_back(term);
    list.counts.push_back(counts);
  };
  if (ngram == 1) {
    for_each_ranked_term(snapshot(), filter, memory, keep);
  } else {
    for_each_top_ngram(snapshot(), ngram, filter, memory, resources().thread_count(), keep);
  }
  return list;
}

SearchResult Index::search(std::string_view query, const SearchRequest& request) const {
  return state_->ask([&](OpenIndex& index) {
    const Query parsed = (request.operators ? parse_query : plain_query)(query, index.analyzer());
    const std::vector<Hit> hits = gpuidx::search(index, parsed, {request.hits, request.bm25});
    const std::vector<DocumentRef> documents = documents_of(hits);
    std::vector<std::string> names = index.names(documents);
    std::vector<Snippet> snippets(hits.size());
    if (request.snippets) snippets = make_snippets(index, parsed, documents);
    SearchResult result{{}, parsed.caution()};
    for (std::size_t i = 0; i < hits.size(); ++i) {
      result.documents.push_back({std::move(names[i]), hits[i].score, std::move(snippets[i].text)});
    }
    return result;
  });
}

std::vector<TermContrast> Index::compare(const Index& other, std::uint64_t rows,
                                         bool with_stop_words) const {
  std::vector<TermContrast> found;
  compare_terms(snapshot(), other.snapshot(), rows, with_stop_words, state_->memory,
                [&](std::string_view term, const Contrast& contrast) {
                  found.push_back({std::string(term), contrast.z(), contrast.log_odds(),
                                   contrast.first.count, contrast.second.count});
                });
  return found;
}

std::vector<std::string> Index::tokenize(std::string_view text) const {
  return state_->ask([&](OpenIndex& index) { return terms_in(text, index.analyzer()); });
}

std::vector<std::string> Index::unanalyzed(std::span<const std::string> words) const {
  return state_->ask([&](OpenIndex& index) {
    const auto occurs = [&](std::string_view term) { return index.counts(term).count > 0; };
    std::vector<std::string> found;
    for (const std::string& word : words) {
      const std::vector<std::string> terms = terms_in(word, index.analyzer());
      if (terms.empty() || (terms.size() == 1 && terms[0] == word) || occurs(word)) continue;
      if (std::ranges::all_of(terms, occurs)) found.push_back(word);
    }
    return found;
  });
}

void Index::write(ExportFormat format, const std::string& path) const {
  refuse_to_overwrite(path, snapshot());
  Output out(path);
  if (format == ExportFormat::kReport) {
    write_report(snapshot(), resources(), out);
  } else {
    (format == ExportFormat::kCiff ? write_ciff : write_tokens)(snapshot(), state_->memory, out);
  }
  out.commit();
}

std::vector<std::string> tokenize(std::string_view text, const AnalyzerOptions& options) {
  Analyzer analyzer(resolve(options));
  return terms_in(text, analyzer);
}

}  // namespace gpuidx
