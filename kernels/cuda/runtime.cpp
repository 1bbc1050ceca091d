#include "kernels/cuda/runtime.h"

#include <string>

#include "kernels/gpu.h"

namespace gpuidx::GPUIDX_SIMT {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  int ordinal = 0;
  cudaGetDevice(&ordinal);
  cudaGetLastError();  // or the next call to CUB would report it again
  const std::string message =
      "GPU " + std::to_string(ordinal) + " could not " + action + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError(message);
  throw DeviceError(message);
}

void use_device(int ordinal) {
  const cudaError_t status = cudaSetDevice(ordinal);
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw DeviceError("GPU " + std::to_string(ordinal) +
                    " could not be selected: " + cudaGetErrorString(status));
}

void* DeviceMemory::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocate memory");
  return memory;
}

// Queued work may still use the memory, and CUDA does not promise that freeing waits for it.
void DeviceMemory::operator()(void* memory) const {
  cudaDeviceSynchronize();
  cudaFree(memory);
}

void* PinnedMemory::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "pin host memory");
  return memory;
}

void PinnedMemory::operator()(void* memory) const {
  cudaDeviceSynchronize();
  cudaFreeHost(memory);
}

Stream::Stream(StageObserver observer) : observer_(std::move(observer)) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  handle_.reset(stream);
}

void Stream::Destroy::operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }

void Stream::synchronize() const { check(cudaStreamSynchronize(handle()), "finish its work"); }

void Stream::stage_done(const char* stage) const {
  if (!observer_) return;
  synchronize();
  observer_(stage);
}

std::uint32_t Stream::read_last(ConstNumbers numbers) {
  const auto last = download(numbers.slice(numbers.size() - 1, numbers.size()), last_);
  synchronize();
  return last[0];
}

// Never null, which to CUB means "only tell me the size".
void* Stream::scratch(std::size_t bytes) {
  return scratch_.reset(static_cast<std::uint32_t>(bytes + 1)).data();
}

void Stream::fill_bytes(void* to, std::uint8_t byte, std::size_t bytes) const {
  if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes, handle()), "fill memory");
}

void Stream::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, handle()), "copy memory");
}

}  // namespace gpuidx::GPUIDX_SIMT
