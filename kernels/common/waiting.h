// Only a Watch's own thread asks whether to go on, so it must never sleep for long.
#pragma once

#include <chrono>
#include <future>

#include "kernels/common/watch.h"

namespace gpuidx {

inline constexpr std::chrono::milliseconds kWaitBetweenChecks{50};

template <class Result>
void wait_watching(const std::future<Result>& result) {
  while (result.wait_for(kWaitBetweenChecks) == std::future_status::timeout) check_watch();
}

// For a job whose threads wait for one another, and one of them perhaps for a pipe. If it
// `may_stall`, it runs on another thread while this one keeps the watch.
template <class Job>
void run_watching(bool may_stall, const Job& job) {
  Watch* const watch = Watch::current();
  if (!may_stall || watch == nullptr) return job();
  std::future<void> result = std::async(std::launch::async, [&] {
    const Watch::Helper helper(watch);
    job();
  });
  wait_watching(result);
  result.get();
}

}  // namespace gpuidx
