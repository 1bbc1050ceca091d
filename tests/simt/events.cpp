// Events. A stream that reaches a wait runs as much of the other stream's work as it must.
#include <cuda_runtime.h>

#include <memory>

struct simt::Event {
  cudaStream_t stream = nullptr;
  std::shared_ptr<bool> is_reached = std::make_shared<bool>(true);  // anew for each recording
};

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new simt::Event;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream, std::make_shared<bool>(false)};
  return simt::enqueue(stream, [is_reached = event->is_reached] { *is_reached = true; });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return simt::enqueue(stream, [recorded = *event] {
    while (!*recorded.is_reached) simt::run_next(recorded.stream);
  });
}
