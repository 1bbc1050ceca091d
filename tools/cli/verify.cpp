#include "engine/query/verify.h"

#include <fmt/format.h>

#include <memory>

#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

struct VerifyRequest {
  std::string index;
  bool json = false;
  Resources resources;
};

ExitStatus run_verify(const VerifyRequest& request) {
  const Snapshot index = open_index(request.index);
  const std::vector<std::string> faults = verify(index, request.resources);
  for (const std::string& fault : faults) warn(as_field(fault));
  tell(faults.empty()
           ? fmt::format("{} is sound: checked {} on the CPU.", request.index,
                         counted(index.commit().size.documents, "document"))
           : fmt::format("{} is damaged: {}.", request.index, counted(faults.size(), "fault")));
  if (request.json) {
    print_summary(JsonObject().add("sound", faults.empty()).add("faults", faults));
  }
  return faults.empty() ? kDone : kFailed;
}

Command::Run define_verify(Arguments& arguments) {
  const auto request = std::make_shared<VerifyRequest>();
  add_index(arguments, request->index);
  arguments.flag("--json", request->json, "Also print the faults as JSON");
  add_resources(arguments, request->resources);
  return [request] { return run_verify(*request); };
}

}  // namespace

const Command kVerify{"verify", "Check every byte of an index, and name what is damaged",
                      "gpuidx verify crawl.idx", define_verify};

}  // namespace gpuidx::cli
