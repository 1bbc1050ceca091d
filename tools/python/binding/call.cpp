#include "tools/python/binding/call.h"

#include "kernels/common/watch.h"

namespace gpuidx::python {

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
    const Watch watch([this] { return look_up_from_work(); });
    const nb::gil_scoped_release others_may_run;
    job();
  } catch (const std::exception&) {
    if (!raised_) throw;
  }
  if (raised_) std::rethrow_exception(raised_);
  if (!news_.stage.empty() || !notes_.empty()) tell_python();
}

bool Call::look_up_from_work() {
  const nb::gil_scoped_acquire gil;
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
    nb::module_::import_("logging").attr("getLogger")("gpuidx").attr("warning")(to_str(text));
  }
  if (listener_.is_valid()) {
    listener_(to_str(news.stage), news.done, news.total, to_str(news.detail));
  }
}

}  // namespace gpuidx::python
