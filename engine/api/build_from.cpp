#include "engine/api/build_from.h"

#include "engine/api/feeding.h"
#include "engine/error.h"

namespace gpuidx {

BuildSummary build_from(const std::string& name, BuildOptions options,
                        const std::function<void(DocumentFeed&)>& produce) {
  if (!options.inputs.empty() || options.shard.parts > 1 || options.read.format != Format::kAuto ||
      !options.read.encoding.empty()) {
    throw UsageError("documents in memory cannot go with files, --shard, --format or --encoding");
  }
  if (name.empty()) throw UsageError("the documents need a name");
  DocumentFeed feed(name, options.read);
  options.feed = &feed;
  return run_fed(feed, produce, [&] { return build(options); });
}

}  // namespace gpuidx
