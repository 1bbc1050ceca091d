// The runtime API's streams, whose work runs as late as the schedule likes.
#include <cuda_runtime.h>

#include <cstring>
#include <deque>
#include <list>
#include <utility>

#include "tests/simt/machine.h"

struct simt::Queue {
  const Device* device;
  std::deque<std::function<void()>> work;
};

namespace simt {
namespace {

constexpr std::size_t kSharedBytes = 48U << 10;

std::list<Queue> queues;

void require_current(cudaStream_t stream) {
  if (stream == nullptr) fault("the default stream would stall all the others");
  if (stream->device != &current_device()) fault("a stream of another device than the current");
}

cudaError_t run_first(Queue& queue, std::size_t count) {
  if (queue.device->has_failed()) {
    queue.work.clear();
    return cudaErrorLaunchFailure;
  }
  for (; count > 0; --count) {
    hide_all_memory_but(*queue.device);
    queue.work.front()();
    queue.work.pop_front();
  }
  return cudaSuccess;
}

cudaError_t run_all(Queue& queue) { return run_first(queue, queue.work.size()); }

}  // namespace

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::scoped_lock lock(machine_mutex());
  require_current(stream);
  stream->work.push_back(std::move(work));
  if (schedule() == Schedule::kForward) return run_all(*stream);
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
  const std::scoped_lock lock(machine_mutex());
  ++current_device().record.launches;
  return enqueue(config.stream, [=, kernel = std::move(kernel)] {
    run_grid(blocks, threads, shared_bytes, kernel);
  });
}

void run_next(cudaStream_t stream) { run_first(*stream, 1); }

}  // namespace simt

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorLaunchFailure) return "unspecified launch failure";
  return error == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(simt::machine_mutex());
  if (!simt::is_on_device(to, bytes)) return cudaErrorInvalidValue;
  return simt::enqueue(stream, [=] { std::memset(to, byte, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const std::scoped_lock lock(simt::machine_mutex());
  if (simt::is_on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      simt::is_on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  return simt::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const std::scoped_lock lock(simt::machine_mutex());
  *stream = &simt::queues.emplace_back(simt::Queue{&simt::current_device(), {}});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream != nullptr && stream->device->model.on_wait) stream->device->model.on_wait();
  const std::scoped_lock lock(simt::machine_mutex());
  simt::require_current(stream);
  return simt::run_all(*stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(simt::machine_mutex());
  simt::require_current(stream);
  simt::run_all(*stream);
  simt::queues.remove_if([stream](const simt::Queue& queue) { return &queue == stream; });
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock lock(simt::machine_mutex());
  const simt::Device& device = simt::current_device();
  for (simt::Queue& queue : simt::queues) {
    if (queue.device == &device) simt::run_all(queue);
  }
  return device.has_failed() ? cudaErrorLaunchFailure : cudaSuccess;
}
