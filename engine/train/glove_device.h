#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "kernels/glove_trainer.h"

namespace gpuidx {

// Makes a trainer that takes about `concurrency` examples at once.
using MakeGloveTrainer = std::function<std::unique_ptr<GloveTrainer>(
    const GloveArrays& arrays, float rate, std::uint32_t concurrency)>;

// Throws DeviceError unless the device trains on a sample as the CPU does, but for rounding.
void check_glove_trainer(const MakeGloveTrainer& device);

}  // namespace gpuidx
