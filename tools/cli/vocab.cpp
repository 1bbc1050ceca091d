// `vocab`, and `top`, which is its first few rows.
#include <memory>

#include "engine/job/overwrite.h"
#include "engine/query/top_ngrams.h"
#include "engine/query/vocabulary_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct VocabRequest {
  std::string index;
  TermFilter filter;
  std::uint64_t ngram = 1;
  VocabularyLayout layout = VocabularyLayout::kTsv;
  bool json = false;
  std::string output = "-";
  Resources resources;
};

void write_ngrams(const VocabRequest& request, const Snapshot& index, Output& out) {
  JsonRows rows(out);
  for_each_top_ngram(index, request.ngram, request.filter, request.resources.working_memory(),
                     request.resources.thread_count(),
                     request.json ? json_rows(rows) : tsv_rows(out));
  if (request.json) rows.close();
}

ExitStatus run_vocab(const VocabRequest& request) {
  if (request.json && request.layout != VocabularyLayout::kTsv) {
    throw UsageError("--json cannot go with --format word2vec or glove");
  }
  const Snapshot index = open_index(request.index);
  refuse_to_overwrite(request.output, index);
  Output out(request.output);
  if (request.ngram != 1) {
    write_ngrams(request, index, out);
    out.commit();
    return kDone;
  }
  const std::string note = write_vocabulary(index, request.filter,
                                            request.json ? VocabularyLayout::kJson : request.layout,
                                            request.resources.working_memory(), out);
  out.commit();
  warn(note);
  return kDone;
}

Command::Run define_rest(Arguments& arguments, const std::shared_ptr<VocabRequest>& request) {
  add_index(arguments, request->index);
  arguments.option("--prefix", "TEXT", request->filter.prefix, "Only terms that begin so");
  arguments.flag("--with-stopwords", request->filter.with_stop_words, "Include the stop words");
  add_json(arguments, request->json);
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] { return run_vocab(*request); };
}

Command::Run define_top(Arguments& arguments) {
  const auto request = std::make_shared<VocabRequest>();
  request->filter.max_size = 20;
  arguments.option("-n", request->filter.max_size, "How many terms; default: 20");
  arguments.option("--ngram", request->ngram, "Count runs of this many terms, up to 100");
  return define_rest(arguments, request);
}

Command::Run define_vocab(Arguments& arguments) {
  const auto request = std::make_shared<VocabRequest>();
  add_vocabulary_limits(arguments, request->filter);
  arguments.choice("--format", request->layout,
                   Choices<VocabularyLayout>{{"tsv", VocabularyLayout::kTsv},
                                             {"word2vec", VocabularyLayout::kWord2vec},
                                             {"glove", VocabularyLayout::kGlove}},
                   "The layout; default: tsv");
  return define_rest(arguments, request);
}

}  // namespace

const Command kTop{"top", "List the most frequent terms or n-grams: term, count, documents",
                   "gpuidx top crawl.idx -n 50 --prefix clim", define_top};

const Command kVocab{"vocab", "Write the vocabulary, by falling count",
                     "gpuidx vocab crawl.idx --min-count 5 --format glove -o vocab.txt",
                     define_vocab};

}  // namespace gpuidx::cli
