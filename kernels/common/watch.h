// How a caller stops a long job. The job calls check_watch() often, wherever it is ready for an
// exception: every read of an index does, and every chunk of input.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>

namespace gpuidx {

class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// While this lives, the jobs of the thread that made it call `go_on` up to ten times a second, on
// that thread. Once it gives false, they throw Interrupted on all their threads.
class Watch {
 public:
  [[gnu::visibility("default")]] explicit Watch(std::function<bool()> go_on);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  [[gnu::visibility("default")]] ~Watch();

  // The one that this thread is under, or null.
  static Watch* current();

  // Puts a thread that helps with a job under the job's watch, which may be null.
  class Helper {
   public:
    explicit Helper(Watch* watch);
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper();

   private:
    Watch* outer_;
  };

 private:
  friend void check_watch();

  std::function<bool()> go_on_;
  Helper own_thread_{this};
  const void* thread_;
  std::chrono::nanoseconds next_call_;
  std::atomic<bool> stopped_ = false;
};

// Throws Interrupted if this thread's job is to stop. It takes a few nanoseconds.
[[gnu::visibility("default")]] void check_watch();

}  // namespace gpuidx
