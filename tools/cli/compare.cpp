#include "engine/query/compare.h"

#include <fmt/format.h>

#include <memory>

#include "engine/job/json.h"
#include "engine/job/overwrite.h"
#include "engine/query/query_list.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/passes.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct CompareRequest {
  std::string first;
  std::string second;
  std::uint64_t rows = 20;
  std::string from;
  bool with_stop_words = false;
  bool json = false;
  std::string output = "-";
  Resources resources;
};

void print_row(std::string_view text, const Contrast& contrast, Output& out) {
  out << fmt::format("{}\t{:.3f}\t{:.3f}\t{}\t{}\t{:.6g}\t{:.6g}\n", as_field(text), contrast.z(),
                     contrast.log_odds(), contrast.first.count, contrast.second.count,
                     contrast.first.per_million(), contrast.second.per_million());
}

void print_json(std::string_view text, const Contrast& contrast, JsonRows& rows) {
  rows.add(JsonObject()
               .add("term", text)
               .add("z", contrast.z())
               .add("log_odds", contrast.log_odds())
               .add("count_a", contrast.first.count)
               .add("count_b", contrast.second.count)
               .add("per_million_a", contrast.first.per_million())
               .add("per_million_b", contrast.second.per_million()));
}

// Each index and the ranking have a third of the memory.
void compare_list(const CompareRequest& request, const Snapshot& a, const Snapshot& b,
                  const ContrastVisitor& print) {
  const std::uint64_t share = request.resources.working_memory() / 3;
  OpenIndex first(a, request.resources, share);
  OpenIndex second(b, request.resources, share);
  QueryComparison comparison(first, second, request.rows, share);
  for_each_query(request.from, [&](std::string_view query) { comparison.add(query); });
  comparison.finish(print);
  tell_passes(comparison.first(), request.first);
  tell_passes(comparison.second(), request.second);
}

ExitStatus run_compare(const CompareRequest& request) {
  const Snapshot first = open_index(request.first);
  const Snapshot second = open_index(request.second);
  refuse_to_overwrite(request.output, first);
  refuse_to_overwrite(request.output, second);
  refuse_to_overwrite(request.output, request.from);
  Output out(request.output);
  JsonRows rows(out);
  const auto print = [&](std::string_view text, const Contrast& contrast) {
    request.json ? print_json(text, contrast, rows) : print_row(text, contrast, out);
  };
  if (request.from.empty()) {
    compare_terms(first, second, request.rows, request.with_stop_words,
                  request.resources.working_memory(), print);
  } else {
    compare_list(request, first, second, print);
  }
  if (request.json) rows.close();
  out.commit();
  return kDone;
}

Command::Run define_compare(Arguments& arguments) {
  const auto request = std::make_shared<CompareRequest>();
  arguments.positional("A", request->first, "An index; its terms have a positive z");
  arguments.positional("B", request->second, "Another; its terms have a negative z");
  arguments.option("-n", request->rows, "How many rows; default: 20");
  arguments.option("--from", "FILE", request->from,
                   "Rank these words and phrases, one a line, instead of all terms");
  arguments.flag("--with-stopwords", request->with_stop_words, "Include the stop words");
  add_json(arguments, request->json);
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] { return run_compare(*request); };
}

}  // namespace

const Command kCompare{"compare",
                       "Tell two corpora apart: term, z, log-odds, both counts, both per million",
                       "gpuidx compare news.idx forums.idx -n 50", define_compare};

}  // namespace gpuidx::cli
