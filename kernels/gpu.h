// The way to the CUDA path. A build without the toolkit has these too, and finds no GPU.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/glove_trainer.h"
#include "kernels/inverter.h"
#include "kernels/pair_counter.h"
#include "kernels/phrase_scanner.h"

namespace gpuidx {

// The GPU still works, and less work at a time may fit.
class DeviceMemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

struct Gpu {
  int ordinal;
  std::string name;
  std::size_t free_bytes;
  std::string uuid{};  // the same in every process, as the ordinal is not
};

struct GpuSearch {
  std::vector<Gpu> gpus;
  std::string why_none;  // for the user, when `gpus` is empty
};

// Asking a GPU for its free memory starts it, which takes time and some of that memory. So `narrow`
// first sees those that are new enough, without free_bytes, and erases the ones it does not want.
GpuSearch find_gpus(const std::function<void(std::vector<Gpu>&)>& narrow = {});

// Makes an inverter with streams of its own, within about `device_bytes` of the GPU's memory.
std::unique_ptr<Inverter> make_cuda_inverter(InverterOptions options, const Gpu& gpu,
                                             std::size_t device_bytes);

// Likewise a phrase scanner, with its own copy of the automaton.
std::unique_ptr<PhraseScanner> make_cuda_phrase_scanner(const PhraseAutomaton& automaton,
                                                        const Gpu& gpu, std::size_t device_bytes);

// Only its load() throws DeviceMemoryError. A band that does not fit is counted in smaller parts.
std::unique_ptr<PairCounter> make_cuda_pair_counter(const PairCounterOptions& options,
                                                    const Gpu& gpu);

// Copies the arrays to the GPU, where `warps` examples are trained at once. With one, the result is
// the same each time. Recurring examples stay there as far as `spare_bytes` go.
std::unique_ptr<GloveTrainer> make_cuda_glove_trainer(const GloveArrays& arrays, float rate,
                                                      std::uint32_t warps, const Gpu& gpu,
                                                      std::size_t spare_bytes);

}  // namespace gpuidx
