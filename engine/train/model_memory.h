#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace gpuidx {

// What training takes. It must not fall as either argument grows.
using ModelBytes = std::function<std::uint64_t(std::uint64_t words, std::uint64_t dimension)>;

// Throws MemoryLimitError, naming the --max-size and the --dim that would fit, unless the model
// fits in the `available` bytes that --memory leaves.
void require_model_fits(std::uint64_t words, std::uint32_t dimension, const ModelBytes& bytes,
                        std::uint64_t available, std::string_view dimension_option = "--dim");

// Likewise for a GPU's memory, with a DeviceError.
void require_gpu_holds(std::uint64_t words, std::uint32_t dimension, const ModelBytes& bytes,
                       std::uint64_t available, std::string_view dimension_option = "--dim");

}  // namespace gpuidx
