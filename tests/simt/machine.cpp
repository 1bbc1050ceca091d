// The runtime API's devices and memory.
#include "tests/simt/machine.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

// Weak, so that each is null unless ASan is linked in.
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* memory, size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* memory, size_t bytes);
}

namespace simt {
namespace {

constexpr std::size_t kAlignment = 256;

struct Allocation {
  std::size_t bytes;
  Device* device;
};

std::map<const char*, Allocation, std::greater<>> allocations;
const Device* visible_device = nullptr;
thread_local int current_ordinal = 0;

// Test suites look for GPUs before main() begins.
std::vector<Device>& devices() {
  static std::vector<Device> all(1);
  return all;
}

bool exists(int ordinal) { return ordinal >= 0 && std::cmp_less(ordinal, devices().size()); }

std::size_t free_bytes_of(const Device& device) {
  const bool is_crowded = device.record.launches >= device.model.crowded_at;
  const std::size_t bytes = is_crowded ? device.model.bytes_left : device.model.bytes;
  return bytes - std::min(bytes, device.bytes_in_use);
}

cudaError_t allocate(void** memory, std::size_t bytes) {
  if (posix_memalign(memory, kAlignment, bytes) != 0) return cudaErrorMemoryAllocation;
  std::memset(*memory, kPoison, bytes);
  return cudaSuccess;
}

void set_visibility(const char* begin, const Allocation& allocation) {
  if (!__asan_poison_memory_region || devices().size() == 1) return;
  const bool is_visible = allocation.device == visible_device;
  (is_visible ? __asan_unpoison_memory_region : __asan_poison_memory_region)(begin,
                                                                             allocation.bytes);
}

}  // namespace

std::recursive_mutex& machine_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

Device& current_device() {
  if (!exists(current_ordinal)) fault("the thread has selected none of the present devices");
  return devices()[current_ordinal];
}

bool is_on_device(const void* memory, std::size_t bytes) {
  const auto* begin = static_cast<const char*>(memory);
  const auto found = allocations.lower_bound(begin);
  if (found == allocations.end() || begin + bytes > found->first + found->second.bytes)
    return false;
  if (found->second.device != &current_device()) fault("memory of another device than the current");
  return true;
}

void hide_all_memory_but(const Device& device) {
  if (std::exchange(visible_device, &device) == &device) return;
  for (const auto& [begin, allocation] : allocations) set_visibility(begin, allocation);
}

std::size_t device_bytes_in_use() {
  const std::scoped_lock lock(machine_mutex());
  std::size_t total = 0;
  for (const Device& device : devices()) total += device.bytes_in_use;
  return total;
}

void set_devices(const std::vector<DeviceModel>& models) {
  const std::scoped_lock lock(machine_mutex());
  if (!allocations.empty()) fault("device memory was never freed");
  devices().clear();
  for (const DeviceModel& model : models) devices().push_back({model, {}});
  visible_device = nullptr;
  current_ordinal = 0;
}

DeviceRecord record_of(int ordinal) {
  const std::scoped_lock lock(machine_mutex());
  return devices().at(ordinal).record;
}

}  // namespace simt

cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(simt::devices().size());
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {"SIMT emulator", 9, 0, {{static_cast<char>(ordinal)}}};
  return simt::exists(ordinal) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaSetDevice(int ordinal) {
  const std::scoped_lock lock(simt::machine_mutex());
  if (!simt::exists(ordinal)) return cudaErrorInvalidValue;
  simt::current_ordinal = ordinal;
  simt::current_device().record.was_started = true;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = simt::current_ordinal;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  const std::scoped_lock lock(simt::machine_mutex());
  const simt::Device& device = simt::current_device();
  *total_bytes = device.model.bytes;
  *free_bytes = simt::free_bytes_of(device);
  return device.has_failed() ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const std::scoped_lock lock(simt::machine_mutex());
  simt::Device& device = simt::current_device();
  if (device.has_failed()) return cudaErrorLaunchFailure;
  if (bytes > simt::free_bytes_of(device) || simt::allocate(memory, bytes) != cudaSuccess) {
    ++device.record.refused_allocations;
    return cudaErrorMemoryAllocation;
  }
  device.bytes_in_use += bytes;
  const auto* begin = static_cast<const char*>(*memory);
  simt::set_visibility(begin, simt::allocations[begin] = {bytes, &device});
  return cudaSuccess;
}

// CUDA would free it from any device, but the wait that must come before is for the current one.
cudaError_t cudaFree(void* memory) {
  const std::scoped_lock lock(simt::machine_mutex());
  const auto freed = simt::allocations.extract(static_cast<char*>(memory));
  if (freed.empty()) simt::fault("a bad cudaFree");
  simt::Device& device = simt::current_device();
  if (freed.mapped().device != &device) simt::fault("memory of another device than the current");
  device.bytes_in_use -= freed.mapped().bytes;
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return simt::allocate(memory, bytes);
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return cudaSuccess;
}
