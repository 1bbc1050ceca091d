#include "kernels/common/pipeline.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "kernels/common/parallel.h"

namespace gpuidx {

void run_pipeline(std::size_t slots, unsigned threads, const PipelineStages& stages) {
  if (threads <= 1) {
    while (stages.read(0)) {
      stages.work(0, 0);
      stages.deliver(0);
    }
    return;
  }
  std::size_t items = 0;
  const auto read = [&](tbb::flow_control& flow) {
    const std::size_t slot = items++ % slots;
    if (!stages.read(slot)) flow.stop();
    return slot;
  };
  const auto work = [&](std::size_t slot) {
    stages.work(slot, tbb::this_task_arena::current_thread_index());
    return slot;
  };
  const tbb::global_control even_past_the_cores(tbb::global_control::max_allowed_parallelism,
                                                std::max(threads, available_threads()));
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    using enum tbb::filter_mode;
    tbb::parallel_pipeline(
        slots, tbb::make_filter<void, std::size_t>(serial_in_order, read) &
                   tbb::make_filter<std::size_t, std::size_t>(parallel, work) &
                   tbb::make_filter<std::size_t, void>(serial_in_order, stages.deliver));
  });
}

}  // namespace gpuidx
