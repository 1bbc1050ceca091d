#include "engine/build/merge.h"

#include <fmt/format.h>

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

struct MergeRequest {
  std::vector<std::string> sources;
  std::string target;
  Resources resources;
  bool json = false;
};

ExitStatus run_merge(const MergeRequest& request) {
  if (request.sources.empty()) throw UsageError("name the indexes; see `gpuidx merge --help`");
  const CorpusSize size = merge(request.sources, request.target, request.resources);
  tell(fmt::format("Merged on the CPU. {} holds {} and {}.", request.target,
                   counted(size.documents, "document"), counted(size.tokens, "token")));
  if (request.json) {
    print_summary(JsonObject().add("documents", size.documents).add("tokens", size.tokens));
  }
  return kDone;
}

Command::Run define_merge(Arguments& arguments) {
  const auto request = std::make_shared<MergeRequest>();
  arguments.positionals("INDEX", request->sources, "The indexes to join, which stay as they are");
  arguments.option("-o,--output", "INDEX", request->target, "The index to make or add to");
  arguments.required("-o");
  add_resources(arguments, request->resources);
  arguments.flag("--json", request->json, "Also print the summary as JSON");
  return [request] { return run_merge(*request); };
}

}  // namespace

const Command kMerge{"merge", "Join indexes without reading their text again",
                     "gpuidx merge part0.idx part1.idx -o crawl.idx", define_merge};

}  // namespace gpuidx::cli
