#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/export.h"
#include "engine/job/analyzer_options.h"
#include "engine/query/bm25.h"
#include "engine/query/ranked_terms.h"
#include "engine/query/stats.h"
#include "engine/train/cooccur.h"
#include "engine/train/sparse_matrix.h"
#include "engine/train/token_ids.h"

namespace gpuidx {

// Terms by falling count, then by their bytes.
struct TermList {
  StringList terms;
  std::vector<TermCounts> counts;
};

struct SearchRequest {
  std::uint64_t hits = 10;
  Bm25 bm25;
  bool operators = true;  // whether +, - and quotes are read
  bool snippets = false;
};

struct SearchResult {
  struct Document {
    std::string id;
    float score;
    std::string snippet;
  };

  std::vector<Document> documents;  // the best first
  std::string caution;              // if the query cannot mean what it says
};

// A row of `gpuidx compare`.
struct TermContrast {
  std::string term;
  double z;
  double log_odds;
  std::uint64_t first_count;
  std::uint64_t second_count;
};

// The words that are numbered from 0: those given, or else the vocabulary that the filter chooses.
struct WordChoice {
  TermFilter filter;
  std::optional<std::vector<std::string>> words;
};

enum class ExportFormat : std::uint8_t { kTokens, kCiff, kReport };

// An index as of its latest commit when this was made. Copies share it, and any number of threads
// may use it at once; the resources bound each call. Methods answer as the commands of the same
// names do. A result that does not fit in the resources' memory is a MemoryLimitError.
class GPUIDX_API Index {
 public:
  explicit Index(const std::filesystem::path& folder, const Resources& resources = {});

  const Snapshot& snapshot() const;
  const Resources& resources() const;
  IndexStats stats() const;
  std::vector<std::string> verify() const;

  // Of words and exact phrases.
  TermCounts freq(std::string_view query) const;
  std::vector<TermCounts> freq(std::span<const std::string> queries) const;

  // With an `ngram` above 1, of the filter only max_size, prefix and with_stop_words are heeded.
  TermList vocab(const TermFilter& filter = {}, std::uint64_t ngram = 1) const;

  SearchResult search(std::string_view query, const SearchRequest& request = {}) const;
  std::vector<TermContrast> compare(const Index& other, std::uint64_t rows = 20,
                                    bool with_stop_words = false) const;
  std::vector<std::string> tokenize(std::string_view text) const;

  // Those of the words that are not terms here, though what tokenize() makes of them is.
  std::vector<std::string> unanalyzed(std::span<const std::string> words) const;

  void write(ExportFormat format, const std::string& path) const;

  // The documents' ids in their order, which is that of the rows and of the tokens below.
  std::vector<std::string> document_ids() const;
  SparseMatrix<std::int32_t> document_terms(const WordChoice& words = {},
                                            const StageProgress& progress = {}) const;
  TokenIds tokens(const WordChoice& words = {}, const TokenIdOptions& options = {}) const;

  // Row and column i are term i of vocab(corpus.filter).
  SparseMatrix<double> cooccurrence(const CorpusOptions& corpus = {},
                                    CooccurrenceWindow window = {},
                                    const CooccurObserver& observer = {}) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

// The terms of a text, with its stop words.
GPUIDX_API std::vector<std::string> tokenize(std::string_view text,
                                             const AnalyzerOptions& options = {});

}  // namespace gpuidx
