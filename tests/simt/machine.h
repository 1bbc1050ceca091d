// The emulated GPUs and their memory, for the emulator's own files.
#pragma once

#include <cstddef>
#include <mutex>

#include "tests/simt/emulator.h"

namespace simt {

// Host threads take turns, kernels and all. The rest of this file needs it held.
std::recursive_mutex& machine_mutex();

struct Device {
  DeviceModel model;
  DeviceRecord record;
  std::size_t bytes_in_use = 0;

  bool has_failed() const { return record.launches >= model.fails_at; }
};

// The calling thread's.
Device& current_device();

// Whether the bytes are device memory. It is a fault if they are another device's.
bool is_on_device(const void* memory, std::size_t bytes);

// Call before a device's work runs. Under ASan, it can then touch no other device's memory.
void hide_all_memory_but(const Device& device);

}  // namespace simt
