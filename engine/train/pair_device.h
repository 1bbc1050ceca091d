#pragma once

#include <cstdint>

#include "engine/job/gpu_choice.h"
#include "engine/train/cell_count.h"

namespace gpuidx {

// Each of several GPUs holds the whole chunk, and a band goes to whichever is free.
PairDevice pair_device(const GpuSet& gpus);

// Throws DeviceError unless the device counts a sample exactly as the CPU does.
void check_pair_counter(const MakePairCounter& device);
void check_pair_counter(const Gpu& gpu);

}  // namespace gpuidx
