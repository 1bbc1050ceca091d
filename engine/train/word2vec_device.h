#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "engine/job/gpu_choice.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

using MakeWord2vec = std::function<std::unique_ptr<Word2vecTrainer>(const Word2vecJob&)>;

// Throws DeviceError unless the device trains a sample text as the CPU does, up to rounding.
void check_word2vec(const MakeWord2vec& device, Architecture architecture);

// `words` is how many all the epochs have. A GPU must hold the model, and pass that check.
GpuSet choose_word2vec_gpus(const Resources& resources, const Word2vecShape& shape,
                            std::uint64_t words);

}  // namespace gpuidx
