#include <memory>

#include "engine/job/overwrite.h"
#include "engine/query/ciff_export.h"
#include "engine/query/token_export.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

using Exporter = void (*)(const Snapshot&, std::uint64_t memory, Output&);

struct ExportRequest {
  std::string index;
  Exporter write = write_tokens;
  std::string output = "-";
  Resources resources;
};

Command::Run define_export(Arguments& arguments) {
  const auto request = std::make_shared<ExportRequest>();
  add_index(arguments, request->index);
  arguments.choice("--format", request->write,
                   Choices<Exporter>{{"tokens", write_tokens}, {"ciff", write_ciff}},
                   "tokens is a line of terms for each line of text that has any; ciff is the "
                   "postings, for other search engines");
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] {
    const Snapshot index = open_index(request->index);
    refuse_to_overwrite(request->output, index);
    Output out(request->output);
    request->write(index, request->resources.working_memory(), out);
    out.commit();
    return kDone;
  };
}

}  // namespace

const Command kExport{"export", "Write an index's contents for other tools",
                      "gpuidx export crawl.idx --format tokens -o corpus.txt", define_export};

}  // namespace gpuidx::cli
