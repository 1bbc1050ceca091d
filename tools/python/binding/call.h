#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/train/cell_count.h"
#include "engine/train/training_run.h"
#include "tools/python/binding/values.h"

namespace gpuidx::python {

// One call into the library. It runs without the GIL. Ten times a second the calling thread takes
// that back, to run Python's signal handlers and to tell the listener how far the job has come. An
// exception from either, such as KeyboardInterrupt, stops the job and comes out of run().
class Call {
 public:
  // `listener` comes from gpuidx.progress.listening().
  explicit Call(nb::handle listener = {}) : listener_(listener) {}

  // The job must not touch Python's objects.
  template <class Job>
  auto run(Job job) {
    if constexpr (std::is_void_v<decltype(job())>) {
      perform(std::ref(job));
    } else {
      std::optional<decltype(job())> result;
      perform([&] { result.emplace(job()); });
      return *std::move(result);
    }
  }

  // For the job, on any thread. A `total` of 0 is unknown. Notes go to the logger "gpuidx".
  // A report throws Interrupted if the job is to stop.
  void report(std::string_view stage, std::uint64_t done, std::uint64_t total,
              std::string detail = {});
  void note(const std::string& text);

  // Observers that pass on to those two.
  StageProgress stages();
  TrainingObserver training();

 private:
  struct News {
    std::string stage;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
    std::string detail;
  };

  void perform(const std::function<void()>& job);
  bool look_up_from_work();
  void tell_python();

  nb::handle listener_;
  std::exception_ptr raised_;
  std::mutex mutex_;  // guards the rest
  News news_;
  std::vector<std::string> notes_;
};

}  // namespace gpuidx::python
