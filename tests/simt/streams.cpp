// The runtime API: memory, and streams whose work runs as late as the schedule likes.
#include <cuda_runtime.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "tests/simt/emulator.h"

struct simt::Queue {
  std::deque<std::function<void()>> work;
};

namespace simt {
namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::size_t kDeviceBytes = std::size_t{4} << 30;
constexpr std::size_t kSharedBytes = 48U << 10;

std::recursive_mutex mutex;  // host threads take turns, kernels and all
std::list<Queue> queues;
std::map<const char*, std::size_t, std::greater<>> device_memory;

void run_first(Queue& queue, std::size_t count) {
  for (; count > 0; --count) {
    queue.work.front()();
    queue.work.pop_front();
  }
}

bool is_on_device(const void* memory, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  const auto* begin = static_cast<const char*>(memory);
  const auto found = device_memory.lower_bound(begin);
  return found != device_memory.end() && begin + bytes <= found->first + found->second;
}

cudaError_t allocate(void** memory, std::size_t bytes) {
  if (bytes > kDeviceBytes || posix_memalign(memory, kAlignment, bytes) != 0) {
    return cudaErrorMemoryAllocation;
  }
  std::memset(*memory, kPoison, bytes);
  return cudaSuccess;
}

}  // namespace

std::size_t device_bytes_in_use() {
  const std::scoped_lock lock(mutex);
  std::size_t total = 0;
  for (const auto& [begin, bytes] : device_memory) total += bytes;
  return total;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::scoped_lock lock(mutex);
  if (stream == nullptr) fault("the default stream would stall all the others");
  stream->work.push_back(std::move(work));
  if (schedule() == Schedule::kForward) return cudaStreamSynchronize(stream);
  if (schedule() == Schedule::kRandom && random_below(4) == 0) {
    for (Queue& queue : queues) run_first(queue, random_below(queue.work.size() + 1));
  }
  return cudaSuccess;
}

cudaError_t enqueue_grid(const cudaLaunchConfig_t& config, std::function<void()> kernel) {
  const unsigned blocks = config.gridDim.x;
  const unsigned threads = config.blockDim.x;
  const std::size_t shared_bytes = config.dynamicSmemBytes;
  if (blocks == 0 || blocks >= 1U << 31 || threads == 0 || threads > kMaxThreads ||
      shared_bytes > kSharedBytes) {
    return cudaErrorInvalidConfiguration;
  }
  return enqueue(config.stream, [=, kernel = std::move(kernel)] {
    run_grid(blocks, threads, shared_bytes, kernel);
  });
}

}  // namespace simt

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {"SIMT emulator", 9, 0};
  return cudaSetDevice(ordinal);
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  *total_bytes = simt::kDeviceBytes;
  *free_bytes = simt::kDeviceBytes - simt::device_bytes_in_use();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const std::scoped_lock lock(simt::mutex);
  const cudaError_t status = simt::allocate(memory, bytes);
  if (status == cudaSuccess) simt::device_memory[static_cast<char*>(*memory)] = bytes;
  return status;
}

cudaError_t cudaFree(void* memory) {
  const std::scoped_lock lock(simt::mutex);
  if (simt::device_memory.erase(static_cast<char*>(memory)) == 0) simt::fault("a bad cudaFree");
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

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  if (!simt::is_on_device(to, bytes)) return cudaErrorInvalidValue;
  return simt::enqueue(stream, [=] { std::memset(to, byte, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (simt::is_on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      simt::is_on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  return simt::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const std::scoped_lock lock(simt::mutex);
  *stream = &simt::queues.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::scoped_lock lock(simt::mutex);
  simt::run_first(*stream, stream->work.size());
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(simt::mutex);
  cudaStreamSynchronize(stream);
  simt::queues.remove_if([stream](const simt::Queue& queue) { return &queue == stream; });
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock lock(simt::mutex);
  for (simt::Queue& queue : simt::queues) cudaStreamSynchronize(&queue);
  return cudaSuccess;
}
