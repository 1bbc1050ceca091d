#include "kernels/common/watch.h"

#include <ctime>
#include <utility>

namespace gpuidx {
namespace {

constexpr std::chrono::milliseconds kWatchPeriod{100};

thread_local Watch* thread_watch = nullptr;

const void* this_thread() { return static_cast<const void*>(&thread_watch); }

std::chrono::nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

Watch::Watch(std::function<bool()> go_on)
    : go_on_(std::move(go_on)), thread_(this_thread()), next_call_(coarse_time() + kWatchPeriod) {}

Watch::~Watch() = default;

Watch* Watch::current() { return thread_watch; }

Watch::Helper::Helper(Watch* watch) : outer_(std::exchange(thread_watch, watch)) {}

Watch::Helper::~Helper() { thread_watch = outer_; }

void check_watch() {
  Watch* const watch = thread_watch;
  if (watch == nullptr) return;
  if (watch->thread_ == this_thread() && !watch->stopped_ && coarse_time() >= watch->next_call_) {
    const Watch::Helper unwatched(nullptr);  // in case `go_on` runs a job of its own
    watch->stopped_ = !watch->go_on_();
    watch->next_call_ = coarse_time() + kWatchPeriod;
  }
  if (watch->stopped_) throw Interrupted();
}

}  // namespace gpuidx
