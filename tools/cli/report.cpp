#include "engine/query/report.h"

#include <memory>

#include "engine/job/overwrite.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct ReportRequest {
  std::string index;
  std::string output = "-";
  Resources resources;
};

Command::Run define_report(Arguments& arguments) {
  const auto request = std::make_shared<ReportRequest>();
  add_index(arguments, request->index);
  add_output_file(arguments, request->output);
  add_resources(arguments, request->resources);
  return [request] {
    const Snapshot index = open_index(request->index);
    refuse_to_overwrite(request->output, index);
    Output out(request->output);
    write_report(index, request->resources, out);
    out.commit();
    return kDone;
  };
}

}  // namespace

const Command kReport{"report", "Describe an index in one HTML page of plots and tables",
                      "gpuidx report crawl.idx -o crawl.html", define_report};

}  // namespace gpuidx::cli
