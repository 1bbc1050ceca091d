#include <memory>

#include "engine/job/json.h"
#include "engine/job/overwrite.h"
#include "engine/query/frequency.h"
#include "engine/query/query_list.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/passes.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

constexpr std::size_t kQueriesNamedAtOnce = 4096;

struct FreqRequest {
  std::string index;
  std::vector<std::string> queries;
  std::string from;
  bool keep_blank = false;
  CountMethod method = CountMethod::kAuto;
  bool json = false;
  std::string output = "-";
  Resources resources;
};

void print_rows(const StringList& queries, std::span<const Frequency> answers, Output& out) {
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto [count, documents] = answers[i].counts;
    out << as_field(queries[i]) << '\t' << count << '\t' << documents << '\n';
  }
}

void print_json(OpenIndex& index, const StringList& queries, std::span<const Frequency> answers,
                JsonRows& rows) {
  for (std::size_t first = 0; first < answers.size(); first += kQueriesNamedAtOnce) {
    const std::size_t end = std::min(first + kQueriesNamedAtOnce, answers.size());
    std::vector<DocumentRef> examples;
    for (const Frequency& answer : answers.subspan(first, end - first)) {
      examples.append_range(answer.examples.documents());
    }
    const std::vector<std::string> names = index.names(examples);
    auto name = names.begin();
    for (std::size_t i = first; i < end; ++i) {
      const std::vector<std::string> own(name, name + std::ssize(answers[i].examples.documents()));
      name += std::ssize(own);
      rows.add(JsonObject()
                   .add("query", queries[i])
                   .add("count", answers[i].counts.count)
                   .add("documents", answers[i].counts.documents)
                   .add("examples", own));
    }
  }
}

ExitStatus run_freq(const FreqRequest& request) {
  if (request.queries.empty() && request.from.empty()) {
    throw UsageError("name a word or a phrase, or a list with --from; see `gpuidx freq --help`");
  }
  OpenIndex index(open_index(request.index), request.resources);
  QueryCounter counter(index, {.with_examples = request.json, .method = request.method});
  refuse_to_overwrite(request.output, index.snapshot());
  refuse_to_overwrite(request.output, request.from);
  Output out(request.output);
  JsonRows rows(out);
  StringList queries;
  const auto answer = [&] {
    if (request.json) {
      print_json(index, queries, counter.count(), rows);
    } else {
      print_rows(queries, counter.count(), out);
    }
    queries.clear();
  };
  const auto ask = [&](std::string_view query) {
    queries.push_back(query);
    counter.add(query);
    if (counter.full()) answer();
  };
  for (const std::string& query : request.queries) ask(query);
  if (!request.from.empty()) for_each_query(request.from, ask, request.keep_blank);
  answer();
  if (request.json) rows.close();
  out.commit();
  tell_passes(counter, request.index);
  return kDone;
}

Command::Run define_freq(Arguments& arguments) {
  const auto request = std::make_shared<FreqRequest>();
  add_index(arguments, request->index);
  arguments.positionals("QUERY", request->queries, "Words or exact phrases");
  arguments.option("--from", "FILE", request->from, "Read queries, one a line");
  arguments.flag("--keep-blank", request->keep_blank,
                 "Give blank lines rows too, to line up with FILE");
  arguments.choice("--method", request->method,
                   Choices<CountMethod>{{"auto", CountMethod::kAuto},
                                        {"lookup", CountMethod::kLookUp},
                                        {"scan", CountMethod::kScan}},
                   "Look each phrase up, or test them all in one pass; auto takes the quicker");
  arguments.flag("--json", request->json, "Print JSON, with up to three example documents each");
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] { return run_freq(*request); };
}

}  // namespace

const Command kFreq{"freq", "Count words and phrases: query, count, documents",
                    "gpuidx freq crawl.idx climate \"climate change\"", define_freq};

}  // namespace gpuidx::cli
