#include "engine/api/build_from.h"

#include <atomic>
#include <future>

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
  std::atomic<bool> build_failed = false;
  std::future<BuildSummary> summary = std::async(std::launch::async, [&] {
    try {
      return build(options);
    } catch (...) {
      build_failed = true;
      feed.abandon();
      throw;
    }
  });
  try {
    feed.wait_until_open();  // so that a refusal wastes no documents
    produce(feed);
    feed.finish();
  } catch (...) {
    if (!build_failed) {
      feed.abandon();
      throw;  // the future waits for the build
    }
  }
  return summary.get();
}

}  // namespace gpuidx
