#include "tests/simt/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tests/simt/emulator.h"

// Weak, so that each is null unless its sanitizer is linked in.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* to, size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** from,
                                                   size_t* bytes);
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_release(void* token);
[[gnu::weak]] void __tsan_acquire(void* token);
}

namespace simt {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t kStackBytes = 256U << 10;
constexpr unsigned kSwitchWithoutOrdering = 1;

char* map_guarded_stack() {
  const auto guard = static_cast<std::size_t>(getpagesize());
  void* memory = mmap(nullptr, guard + kStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, guard, PROT_NONE) != 0) fault("no room for a stack");
  return static_cast<char*>(memory) + guard;
}

// Stacks that all began at the same offset in a page would share a few cache sets.
std::size_t next_stagger() {
  static std::size_t fibers = 0;
  return fibers++ % 61 * 64;
}

void announce_switch(void** fake_stack, const void* stack, std::size_t bytes, void* race_state) {
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(fake_stack, stack, bytes);
  if (__tsan_switch_to_fiber) __tsan_switch_to_fiber(race_state, kSwitchWithoutOrdering);
}

}  // namespace

Fiber::Fiber(void (*body)()) : body_(body), stack_(map_guarded_stack()) {
  const std::size_t bytes = kStackBytes - next_stagger();
  context_ = context::make_fcontext(stack_ + bytes, bytes, enter);
  if (__tsan_create_fiber) race_state_ = __tsan_create_fiber(0);
}

void Fiber::resume() {
  if (__tsan_get_current_fiber) host_race_state_ = __tsan_get_current_fiber();
  void* fake_stack = nullptr;
  announce_switch(&fake_stack, stack_, kStackBytes, race_state_);
  context_ = context::jump_fcontext(context_, this).fctx;
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::yield() {
  void* fake_stack = nullptr;
  announce_switch(&fake_stack, host_stack_, host_stack_bytes_, host_race_state_);
  const Transfer from = context::jump_fcontext(host_context_, nullptr);
  arrive(from, fake_stack);
}

void Fiber::enter(Transfer from) {
  auto* fiber = static_cast<Fiber*>(from.data);
  fiber->arrive(from, nullptr);
  fiber->body_();
}

void Fiber::arrive(Transfer from, void* fake_stack) {
  host_context_ = from.fctx;
  if (__sanitizer_finish_switch_fiber) {
    __sanitizer_finish_switch_fiber(fake_stack, &host_stack_, &host_stack_bytes_);
  }
}

void publish(void* token) {
  if (__tsan_release) __tsan_release(token);
}

void observe(void* token) {
  if (__tsan_acquire) __tsan_acquire(token);
}

}  // namespace simt
