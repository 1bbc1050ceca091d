#include <unistd.h>

#include <memory>

#include "engine/query/tokenize_lines.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct TokenizeRequest {
  std::string index;
  AnalyzerOptions analyzer;
  Resources resources;
  bool json = false;
};

AnalyzerSettings settings_of(const TokenizeRequest& request) {
  if (request.index.empty()) return resolve(request.analyzer);
  const Snapshot index = open_index(request.index);
  return resolve(request.analyzer, index.commit().settings.analyzer, request.index);
}

Command::Run define_tokenize(Arguments& arguments) {
  const auto request = std::make_shared<TokenizeRequest>();
  arguments.option("--index", "INDEX", request->index, "Analyze as this index does");
  add_analyzer(arguments, request->analyzer);
  add_resources(arguments, request->resources);
  arguments.flag("--json", request->json, "Print JSON: an array of terms for each line");
  return [request] {
    Output out;
    tokenize_lines(STDIN_FILENO, settings_of(*request), request->resources.working_memory(),
                   request->json, out);
    out.commit();
    return kDone;
  };
}

}  // namespace

const Command kTokenize{"tokenize", "Print the terms of each line of standard input",
                        "echo \"Don't panic\" | gpuidx tokenize --stem english", define_tokenize};

}  // namespace gpuidx::cli
