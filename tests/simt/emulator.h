// Runs CUDA source on the CPU: a fiber a thread, a block at a time, and streams as queues.
// Whatever CUDA forbids and the emulator can see ends the process with a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace simt {

// Correct code gives the same result under all three.
enum class Schedule : std::uint8_t {
  kForward,  // blocks and threads in order; a stream's work runs as soon as it is queued
  kReverse,  // the opposite order; work runs only when the host waits for it
  kRandom,   // shuffled, with a switch at every atomic; work runs at any time between
};

void set_schedule(Schedule schedule, std::uint32_t seed = 1);

// New device, pinned and shared memory is full of this.
inline constexpr std::uint8_t kPoison = 0xCD;

std::size_t device_bytes_in_use();

struct DeviceModel {
  static constexpr std::size_t kNever = ~std::size_t{0};

  std::size_t bytes = std::size_t{4} << 30;
  // From this launch on, another program holds all of the memory but `bytes_left`.
  std::size_t crowded_at = kNever;
  std::size_t bytes_left = 0;
  // From this launch on, all work fails, as it does in CUDA after a fault.
  std::size_t fails_at = kNever;
  // Called as the host begins to wait for a stream. A test can hold a device back with it.
  std::function<void()> on_wait = nullptr;
};

struct DeviceRecord {
  bool was_started = false;
  std::size_t launches = 0;
  std::size_t refused_allocations = 0;
};

// Makes the machine's GPUs anew, while none has memory or streams. At first it has one.
void set_devices(const std::vector<DeviceModel>& models = {DeviceModel{}});

DeviceRecord record_of(int ordinal);

// The rest is for the emulator's own files.

Schedule schedule();
std::size_t random_below(std::size_t limit);
[[noreturn]] void fault(const char* what);

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& kernel);
void* shared_memory();
void wait_for_block(unsigned line);
void maybe_switch();

// Waits for the whole warp, and gives each lane's value. Only `orders_memory` makes it a fence.
const std::uint64_t* exchange_in_warp(std::uint64_t value, bool orders_memory);

}  // namespace simt
