// kernels/gpu.h for a build with the CUDA toolkit.
#include "kernels/gpu.h"

#include <algorithm>
#include <utility>

#include "kernels/cuda/inverter.h"
#include "kernels/cuda/phrase_scanner.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/word2vec.h"

namespace gpuidx {
namespace {

constexpr int kOldestCapability = 75;

// Bytes of device memory for each unit, on ordinary text, with the arrays' headroom.
constexpr std::size_t kBytesPerEntry = 48;
constexpr std::size_t kBytesPerSpelling = 256;
constexpr std::size_t kBytesPerChunkByte = 24;
constexpr std::size_t kBytesPerSortEntry = 40;
constexpr std::size_t kBytesPerScannedEntry = 20;
constexpr std::size_t kBytesPerStamp = 6;
constexpr std::size_t kMostStamps = 1U << 27;
constexpr std::size_t kSmallestLimit = 1U << 12;

void lower(std::uint32_t& limit, std::size_t most) {
  limit = static_cast<std::uint32_t>(std::min<std::size_t>(limit, std::max(most, kSmallestLimit)));
}

Gpu describe(int ordinal) {
  using GPUIDX_SIMT::check;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "be described");
  Gpu gpu{ordinal, properties.name, 0, {properties.uuid.bytes, sizeof properties.uuid.bytes}};
  if (properties.major * 10 + properties.minor < kOldestCapability) {
    throw DeviceError(gpu.name + " is older than compute capability 7.5");
  }
  return gpu;
}

Gpu with_free_bytes(Gpu gpu) {
  GPUIDX_SIMT::use_device(gpu.ordinal);
  std::size_t total_bytes = 0;
  GPUIDX_SIMT::check(cudaMemGetInfo(&gpu.free_bytes, &total_bytes), "report its memory");
  return gpu;
}

}  // namespace

GpuSearch find_gpus(const std::function<void(std::vector<Gpu>&)>& narrow) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {{}, "there is no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000)};
  }
  if (status != cudaSuccess) return {{}, cudaGetErrorString(status)};

  GpuSearch search{{}, "there is no GPU"};
  const auto unless_it_fails = [&search](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      search.why_none = error.what();
    }
  };
  std::vector<Gpu> wanted;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    unless_it_fails([&] { wanted.push_back(describe(ordinal)); });
  }
  if (narrow && !wanted.empty()) narrow(wanted);
  for (const Gpu& gpu : wanted) {
    unless_it_fails([&] { search.gpus.push_back(with_free_bytes(gpu)); });
  }
  return search;
}

std::unique_ptr<Inverter> make_cuda_inverter(InverterOptions options, const Gpu& gpu,
                                             std::size_t device_bytes) {
  CudaTuning tuning;
  lower(options.max_entries, device_bytes / 2 / kBytesPerEntry);
  lower(options.max_spellings, device_bytes / 4 / kBytesPerSpelling);
  lower(tuning.sort_entries, device_bytes / 8 / kBytesPerSortEntry);
  lower(tuning.chunk_bytes, device_bytes / 8 / kBytesPerChunkByte);
  return GPUIDX_SIMT::make_inverter(std::move(options), gpu.ordinal, tuning);
}

std::unique_ptr<PhraseScanner> make_cuda_phrase_scanner(const PhraseAutomaton& automaton,
                                                        const Gpu& gpu, std::size_t device_bytes) {
  PhraseScanTuning tuning;
  lower(tuning.batch_entries, device_bytes / 4 / kBytesPerScannedEntry);
  const std::size_t stamps = std::min(device_bytes / 4 / kBytesPerStamp, kMostStamps);
  tuning.tally_blocks = std::clamp<std::size_t>(stamps / automaton.phrases, 1, tuning.tally_blocks);
  return GPUIDX_SIMT::make_phrase_scanner(automaton, gpu.ordinal, tuning);
}

std::unique_ptr<Word2vecTrainer> make_cuda_word2vec(const Word2vecJob& job, const Gpu& gpu,
                                                    unsigned threads) {
  return GPUIDX_SIMT::make_word2vec(job, gpu.ordinal, threads, {});
}

}  // namespace gpuidx
