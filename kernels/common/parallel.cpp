#include "kernels/common/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "kernels/common/watch.h"

namespace gpuidx {

unsigned available_threads() { return tbb::info::default_concurrency(); }

void run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& job) {
  if (count <= 1 || threads <= 1) {
    for (std::size_t i = 0; i < count; ++i) job(i);
    return;
  }
  const tbb::global_control even_past_the_cores(tbb::global_control::max_allowed_parallelism,
                                                std::max(threads, available_threads()));
  std::atomic<std::size_t> next = 0;  // jobs begin in order, whichever thread is free
  const auto next_job = [&, watch = Watch::current()](std::size_t) {
    const Watch::Helper helper(watch);
    job(next++);
  };
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    tbb::parallel_for(std::size_t{0}, count, next_job, tbb::simple_partitioner());
  });
}

}  // namespace gpuidx
