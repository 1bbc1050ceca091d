#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <utility>

namespace cub {

// CUB's convention: a first call with no scratch memory only says how much the second needs.
inline cudaError_t run_with_scratch(void* scratch, std::size_t& bytes, int size,
                                    cudaStream_t stream, std::function<void()> work) {
  const std::size_t needed = 1 + size / 16;
  if (scratch == nullptr) {
    bytes = needed;
    return cudaSuccess;
  }
  if (bytes < needed) return cudaErrorInvalidValue;
  const cudaError_t status = cudaMemsetAsync(scratch, simt::kPoison, bytes, stream);
  return status != cudaSuccess ? status : simt::enqueue(stream, std::move(work));
}

}  // namespace cub
