// Python ends a daemon thread that asks for the GIL at exit, by unwinding its stack. That would run
// destructors without the GIL, and abort at the first noexcept, so such a thread sleeps instead.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace gpuidx::python {

// For whatever takes the GIL, or runs Python code, which may give it up and take it again.
template <class Function, class... Arguments>
auto call_or_park(Function function, Arguments... arguments) {
  try {
    return function(arguments...);
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// Holds the GIL, or does not, for a scope. It is for a thread that Python called us on.
class GilScope {
 public:
  enum State : bool { kReleased, kHeld };

  explicit GilScope(State state) : outer_(set_aside == nullptr ? kHeld : kReleased) {
    change_to(state);
  }
  GilScope(const GilScope&) = delete;
  GilScope& operator=(const GilScope&) = delete;
  ~GilScope() { change_to(outer_); }

 private:
  static void change_to(State state) {
    if (state == kReleased && set_aside == nullptr) {
      set_aside = PyEval_SaveThread();
    } else if (state == kHeld && set_aside != nullptr) {
      call_or_park(PyEval_RestoreThread, std::exchange(set_aside, nullptr));
    }
  }

  static inline thread_local PyThreadState* set_aside = nullptr;
  State outer_;
};

}  // namespace gpuidx::python
