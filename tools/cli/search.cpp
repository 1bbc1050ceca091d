#include "engine/query/search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "engine/job/json.h"
#include "engine/job/overwrite.h"
#include "engine/query/query_list.h"
#include "engine/query/snippet.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

constexpr std::size_t kMostTopicsAtOnce = 4096;

struct SearchRequest {
  std::string index;
  std::vector<std::string> words;
  std::string topics;
  SearchOptions options;
  bool operators = false;
  bool snippets = false;
  bool json = false;
  std::string output = "-";
  Resources resources;
};

// A run's columns are split at white space, so a name's own is written as in a URL.
std::string as_run_field(std::string_view name) {
  std::string field;
  for (const char c : as_field(name)) field += c == ' ' ? "%20" : std::string(1, c);
  return field;
}

std::string with_bold_matches(const Snippet& snippet) {
  const std::string_view text = snippet.text;
  std::string shown;
  std::size_t done = 0;
  for (const auto [begin, end] : snippet.matches) {
    shown += fmt::format("{}\x1B[1m{}\x1B[0m", as_field(text.substr(done, begin - done)),
                         as_field(text.substr(begin, end - begin)));
    done = end;
  }
  return shown + as_field(text.substr(done));
}

class HitPrinter {
 public:
  HitPrinter(const SearchRequest& request, OpenIndex& index)
      : request_(request), index_(index), out_(request.output), rows_(out_) {}

  // `topic` is empty for a query from the command line.
  void print(const std::string& topic, const Query& query, std::span<const Hit> hits,
             std::span<const std::string> names) {
    if (const std::string caution = query.caution(); !caution.empty()) {
      warn(topic.empty() ? caution : "topic " + topic + ": " + caution);
    }
    std::vector<Snippet> snippets;
    if (request_.snippets) snippets = make_snippets(index_, query, documents_of(hits));
    for (std::uint64_t i = 0; i < hits.size(); ++i) {
      const Snippet* snippet = request_.snippets ? &snippets[i] : nullptr;
      if (request_.json) {
        print_json(topic, i + 1, hits[i].score, names[i], snippet);
      } else if (topic.empty()) {
        print_row(i + 1, hits[i].score, names[i], snippet);
      } else {
        out_ << fmt::format("{} Q0 {} {} {:.6f} gpuidx\n", as_run_field(topic),
                            as_run_field(names[i]), i + 1, hits[i].score);
      }
    }
  }

  void commit() {
    if (request_.json) rows_.close();
    out_.commit();
  }

 private:
  void print_row(std::uint64_t rank, float score, std::string_view name, const Snippet* snippet) {
    out_ << fmt::format("{}\t{:.6f}\t{}", rank, score, as_field(name));
    if (snippet != nullptr) {
      const bool on_terminal = request_.output == "-" && isatty(STDOUT_FILENO) != 0;
      out_ << '\t' << (on_terminal ? with_bold_matches(*snippet) : as_field(snippet->text));
    }
    out_ << '\n';
  }

  void print_json(const std::string& topic, std::uint64_t rank, float score, std::string_view name,
                  const Snippet* snippet) {
    JsonObject row;
    if (!topic.empty()) row.add("topic", topic);
    row.add("rank", rank).add("score", score).add("id", name);
    if (snippet != nullptr) {
      std::vector<std::vector<std::uint64_t>> matches;
      for (const auto [begin, end] : snippet->matches) matches.push_back({begin, end});
      row.add("snippet", snippet->text).add("matches", matches);
    }
    rows_.add(row);
  }

  const SearchRequest& request_;
  OpenIndex& index_;
  Output out_;
  JsonRows rows_;
};

void run_topics(const SearchRequest& request, OpenIndex& index, std::size_t batch,
                HitPrinter& printer) {
  std::vector<std::string> ids;
  std::vector<Query> queries;
  const auto run_batch = [&] {
    const std::vector<std::vector<Hit>> hits = search(index, queries, request.options);
    std::vector<DocumentRef> documents;
    for (const std::vector<Hit>& some : hits) {
      for (const Hit& hit : some) documents.push_back(hit.document);
    }
    const std::vector<std::string> names = index.names(documents);
    std::span<const std::string> rest = names;
    for (std::size_t i = 0; i < queries.size(); ++i) {
      printer.print(ids[i], queries[i], hits[i], rest.first(hits[i].size()));
      rest = rest.subspan(hits[i].size());
    }
    ids.clear();
    queries.clear();
  };
  for_each_topic(request.topics, request.operators, index.analyzer(), [&](Topic topic) {
    ids.push_back(std::move(topic.id));
    queries.push_back(std::move(topic.query));
    if (queries.size() == batch) run_batch();
  });
  run_batch();
}

ExitStatus run_search(const SearchRequest& request) {
  if (request.words.empty() == request.topics.empty()) {
    throw UsageError("give either a query or --topics; see `gpuidx search --help`");
  }
  if (request.snippets && !request.topics.empty() && !request.json) {
    throw UsageError("a TREC run has no place for --snippets; add --json");
  }
  OpenIndex index(open_index(request.index), request.resources);
  const std::size_t batch = std::min(queries_per_search(index, request.options), kMostTopicsAtOnce);
  refuse_to_overwrite(request.output, index.snapshot());
  refuse_to_overwrite(request.output, request.topics);
  HitPrinter printer(request, index);
  if (request.topics.empty()) {
    const std::string text = fmt::format("{}", fmt::join(request.words, " "));
    const Query query = parse_query(text, index.analyzer());
    const std::vector<Hit> hits = search(index, query, request.options);
    printer.print("", query, hits, index.names(documents_of(hits)));
  } else {
    run_topics(request, index, batch, printer);
  }
  printer.commit();
  return kDone;
}

Command::Run define_search(Arguments& arguments) {
  const auto request = std::make_shared<SearchRequest>();
  Bm25& bm25 = request->options.bm25;
  add_index(arguments, request->index);
  arguments.positionals(
      "QUERY", request->words,
      "Words, +must, -not and \"a phrase\"; put -- before one that begins with -");
  arguments.option("-k", request->options.hits, "How many documents; default: 10");
  arguments.option("--k1", "X", bm25.k1, "How long repeats of a word go on counting; default: 1.2");
  arguments.option("--b", "X", bm25.b,
                   "How much a document's length counts against it, from 0 to 1; default: 0.75");
  arguments.flag("--snippets", request->snippets, "Show the terms around the best matches");
  arguments.option("--topics", "FILE", request->topics,
                   "Write a TREC run for lines of topic<TAB>query");
  arguments.flag("--operators", request->operators, "Read +, - and quotes in the topics too");
  add_json(arguments, request->json);
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] { return run_search(*request); };
}

}  // namespace

const Command kSearch{"search", "Rank documents by BM25: rank, score, id",
                      "gpuidx search crawl.idx '+ice \"sea level\" -cream' --snippets",
                      define_search};

}  // namespace gpuidx::cli
