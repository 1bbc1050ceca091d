#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "engine/input/document_feed.h"
#include "kernels/common/waiting.h"

namespace gpuidx {

// Runs a job that reads the feed on another thread, while this one produces the documents. The
// first exception of either is thrown on.
template <class Job>
auto run_fed(DocumentFeed& feed, const std::function<void(DocumentFeed&)>& produce, Job job) {
  std::atomic<bool> job_failed = false;
  auto result = std::async(std::launch::async, [&, watch = Watch::current()] {
    const Watch::Helper helper(watch);
    try {
      return job();
    } catch (...) {
      job_failed = true;
      feed.abandon();
      throw;
    }
  });
  try {
    feed.wait_until_open();  // so that a refusal wastes no documents
    produce(feed);
    feed.finish();
    wait_watching(result);
  } catch (...) {
    if (!job_failed) {
      feed.abandon();
      throw;  // the future waits for the job
    }
  }
  return result.get();
}

}  // namespace gpuidx
