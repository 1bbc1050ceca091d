#include "kernels/common/team.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "kernels/common/parallel.h"
#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

// The step, on any thread, under this thread's watch.
auto watched(auto step) {
  return [step, watch = Watch::current()](auto&& argument) {
    const Watch::Helper helper(watch);
    return step(argument);
  };
}

}  // namespace

struct Team::Threads {
  explicit Threads(unsigned size)
      : even_past_the_cores(tbb::global_control::max_allowed_parallelism,
                            std::max(size, available_threads())),
        arena(static_cast<int>(size)) {}

  tbb::global_control even_past_the_cores;
  tbb::task_arena arena;
};

Team::Team(unsigned size)
    : size_(size), threads_(size > 1 ? std::make_unique<Threads>(size) : nullptr) {}

Team::~Team() = default;

void Team::run(std::size_t count, const std::function<void(std::size_t, unsigned)>& job) {
  if (threads_ == nullptr) {
    for (std::size_t i = 0; i < count; ++i) job(i, 0);
    return;
  }
  const auto step =
      watched([&job](std::size_t i) { job(i, tbb::this_task_arena::current_thread_index()); });
  threads_->arena.execute([&] { tbb::parallel_for(std::size_t{0}, count, step); });
}

void Team::run_pipeline(std::size_t slots, const PipelineStages& stages) {
  if (threads_ == nullptr) {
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
  using enum tbb::filter_mode;
  const auto filters =
      tbb::make_filter<void, std::size_t>(serial_in_order, watched(read)) &
      tbb::make_filter<std::size_t, std::size_t>(parallel, watched(work)) &
      tbb::make_filter<std::size_t, void>(serial_in_order, watched(std::cref(stages.deliver)));
  threads_->arena.execute([&] { tbb::parallel_pipeline(slots, filters); });
}

}  // namespace gpuidx
