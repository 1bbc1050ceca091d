#include <memory>

#include "engine/input/input_list.h"
#include "engine/json.h"
#include "engine/query/frequency.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct Request {
  std::string index;
  std::vector<std::string> queries;
  std::string from;
  Resources resources;
  bool json = false;
};

ExitStatus run(Request& request) {
  std::vector<std::string>& queries = request.queries;
  if (queries.empty() && request.from.empty()) {
    throw UsageError("name a word or a phrase, or a list with --from; see `gpuidx freq --help`");
  }
  if (!request.from.empty()) {
    for (std::string& line : read_list(request.from)) queries.push_back(std::move(line));
  }
  const std::vector<TermCounts> counts = frequencies(open_index(request.index), queries);
  Output out;
  JsonRows rows(out);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const auto [count, documents] = counts[i];
    if (request.json) {
      rows.add(
          JsonObject().add("query", queries[i]).add("count", count).add("documents", documents));
    } else {
      out << as_field(queries[i]) << '\t' << count << '\t' << documents << '\n';
    }
  }
  if (request.json) rows.close();
  out.commit();
  return kDone;
}

Command::Run define(Arguments& arguments) {
  const auto request = std::make_shared<Request>();
  add_index(arguments, request->index);
  arguments.positionals("QUERY", request->queries, "Words or exact phrases");
  arguments.option("--from", "FILE", request->from, "Read queries, one a line");
  add_json(arguments, request->json);
  add_resources(arguments, request->resources);
  return [request] { return run(*request); };
}

}  // namespace

const Command kFreq{"freq", "Count words and phrases: query, count, documents",
                    "gpuidx freq crawl.idx climate \"climate change\"", define};

}  // namespace gpuidx::cli
