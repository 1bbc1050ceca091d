#include "tools/python/binding/call.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "kernels/common/watch.h"

namespace gpuidx::python {
namespace {

// A daemon thread's job runs on while the process exits, and would crash once the libraries' static
// objects were gone. So a process with such a job ends before their destructors. The GIL guards
// this.
class RunningJob {
 public:
  RunningJob() {
    [[maybe_unused]] static const int once = Py_AtExit(after_python);
    ++count;
  }
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob() { --count; }

 private:
  // The handler that is registered last runs first.
  static void after_python() {
    if (count > 0) on_exit(end_now, nullptr);
  }

  static void end_now(int status, void* /*unused*/) {
    std::fflush(nullptr);
    _exit(status);
  }

  static inline unsigned count = 0;
};

}  // namespace

void Call::report(std::string_view stage, std::uint64_t done, std::uint64_t total,
                  std::string detail) {
  std::unique_lock lock(mutex_);
  news_ = {std::string(stage), done, total, std::move(detail)};
  lock.unlock();
  check_watch();
}

void Call::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!text.empty()) notes_.push_back(text);
}

StageProgress Call::stages() {
  return [this](std::string_view stage, std::uint64_t done, std::uint64_t total) {
    report(stage, done, total);
  };
}

TrainingObserver Call::training() {
  TrainingObserver observer;
  observer.note = [this](const std::string& text) { note(text); };
  observer.progress = [this](const TrainingProgress& now) {
    report("training", now.examples, now.total_examples,
           "epoch " + std::to_string(now.epoch) + ", loss " + std::to_string(now.loss));
  };
  return observer;
}

void Call::perform(const std::function<void()>& job) {
  try {
    const RunningJob running;
    const Watch watch([this] { return look_up_from_work(); });
    const GilScope others_may_run(GilScope::kReleased);
    job();
  } catch (const std::exception&) {
    if (!raised_) throw;
  }
  if (raised_) std::rethrow_exception(raised_);
  if (!news_.stage.empty() || !notes_.empty()) tell_python();
}

bool Call::look_up_from_work() {
  const GilScope gil(GilScope::kHeld);
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    tell_python();
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
  return !raised_;
}

void Call::tell_python() {
  std::unique_lock lock(mutex_);
  const News news = news_;
  const std::vector<std::string> notes = std::exchange(notes_, {});
  lock.unlock();
  for (const std::string& text : notes) {
    const nb::object logging = checked(call_or_park(PyImport_ImportModule, "logging"));
    const nb::object logger = call_python(logging.attr("getLogger"), to_str("gpuidx"));
    call_python(logger.attr("warning"), to_str(text));
  }
  if (listener_.is_valid()) {
    call_python(listener_, to_str(news.stage), nb::int_(news.done), nb::int_(news.total),
                to_str(news.detail));
  }
}

}  // namespace gpuidx::python
