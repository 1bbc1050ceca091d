// The CUDA inverter with its tuning laid open, for tests and benchmarks. Includes nothing of CUDA.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "kernels/inverter.h"

// The tests compile this folder a second time, over an emulator and into another namespace.
#ifndef GPUIDX_SIMT
#define GPUIDX_SIMT on_gpu
#endif

namespace gpuidx {

// Hears of each stage as it ends. The stages then run one at a time, with no overlap.
using StageObserver = std::function<void(std::string_view stage)>;

// No setting changes the result. kernels_bench is the place to choose the defaults.
struct CudaTuning {
  std::uint32_t chunk_bytes = 4U << 20;   // text goes to the device in chunks of about this size
  std::uint32_t sort_entries = 1U << 22;  // a sorted block's size, unless one document is larger
  std::uint32_t histogram_replicas = 4;   // from 1 to 32
  std::uint64_t hash_mask = ~0ULL;        // with fewer bits, more spellings collide
  StageObserver observer = nullptr;
};

namespace GPUIDX_SIMT {

std::unique_ptr<Inverter> make_inverter(InverterOptions options, int ordinal,
                                        const CudaTuning& tuning);

}  // namespace GPUIDX_SIMT
}  // namespace gpuidx
