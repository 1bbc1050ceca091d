#pragma once

#include <cstdint>

#include "engine/job/gpu_choice.h"
#include "engine/language/network_shape.h"
#include "engine/train/model_memory.h"
#include "kernels/algebra.h"

namespace gpuidx {

// Throws DeviceError unless the device finds a sample text's gradients, and then updates the
// weights, as the CPU does, up to rounding.
void check_algebra(Algebra& device, CellKind cell);

// `tokens` is how many there are to predict, in all epochs. A GPU must pass that check, and hold
// the job: `device_bytes` for training.
GpuChoice choose_training_gpu(const Resources& resources, const NetworkShape& shape,
                              std::uint64_t tokens, const ModelBytes& device_bytes);
GpuChoice choose_scoring_gpu(const Resources& resources, const NetworkShape& shape,
                             std::uint64_t tokens);

}  // namespace gpuidx
