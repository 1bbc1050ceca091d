#pragma once

#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

// Replaces each number with the sum of those before it.
void exclusive_sum(Stream& stream, Numbers numbers);

}  // namespace gpuidx::GPUIDX_SIMT
