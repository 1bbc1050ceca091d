#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

namespace simt {

// A stack to run on, which tells the sanitizers of each switch. To ThreadSanitizer, fibers are
// threads that only publish() and observe() put in order.
class Fiber {
 public:
  // `body` must never return. The stack lasts as long as the process.
  explicit Fiber(void (*body)());

  // From the host: runs the fiber until it yields.
  void resume();
  void yield();

 private:
  using Transfer = boost::context::detail::transfer_t;

  static void enter(Transfer from);
  void arrive(Transfer from, void* fake_stack);

  void (*body_)();
  char* stack_;
  void* context_;
  void* host_context_ = nullptr;
  const void* host_stack_ = nullptr;
  std::size_t host_stack_bytes_ = 0;
  void* race_state_ = nullptr;
  void* host_race_state_ = nullptr;
};

// What a fiber did before publish(x) happens before what any does after a later observe(x).
void publish(void* token);
void observe(void* token);

}  // namespace simt
