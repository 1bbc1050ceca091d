#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

// Adds to counts[id] the number of times that each id occurs. It is fastest when the low ids are
// the frequent ones. `ids` is aligned to 16 bytes, and `replicas` is from 1 to 32.
void add_histogram(const Stream& stream, ConstNumbers ids, std::uint32_t replicas, Numbers counts);

}  // namespace gpuidx::GPUIDX_SIMT
