// Times the inverters on text in memory, with no reading or storing, and the CUDA path's stages.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <future>
#include <string_view>
#include <thread>

#include "bench/kernels/sample.h"
#include "bench/kernels/stages.h"
#include "kernels/gpu.h"

namespace gpuidx::bench {
namespace {

void compare_with_cpu(const Sample& sample, const MakeInverter& make) {
  const auto cpu = make_cpu_inverter(default_options());
  const auto other = make(default_options());
  std::size_t segments = 0;
  for (std::size_t i = 0; i < sample.batches(); ++i) {
    cpu->add(sample[i]);
    other->add(sample[i]);
    if (!other->full() && i + 1 < sample.batches()) continue;
    ++segments;
    if (!same_bytes(cpu->finish(), other->finish())) {
      throw DeviceError(fmt::format("segment {} differs from the CPU's", segments));
    }
  }
  fmt::print("Segments that match the CPU's byte for byte: {}\n", segments);
}

// Each thread has an inverter of its own, as in a build, and inverts the whole sample.
void time_threads(const Sample& sample, std::string_view name, const MakeInverter& make,
                  unsigned threads) {
  std::vector<std::unique_ptr<Inverter>> inverters(threads);
  for (auto& inverter : inverters) inverter = make(default_options());
  const auto seconds = [&] {
    Stopwatch watch;
    std::vector<std::future<void>> workers(threads);
    for (unsigned i = 0; i < threads; ++i) {
      workers[i] = std::async(std::launch::async, [&, i] { sample.invert(*inverters[i]); });
    }
    for (auto& worker : workers) worker.get();
    return watch.lap() / threads;
  };
  const double first = seconds();
  fmt::print("{:<6}{:>8}{:>14.2f}{:>14.2f}\n", name, threads, sample.bytes() / first / 1e9,
             sample.bytes() / seconds() / 1e9);
}

void time_inverter(const Sample& sample, std::string_view name, const MakeInverter& make,
                   unsigned cores) {
  fmt::print("\n{:<6}{:>8}{:>14}{:>14}\n", "device", "threads", "GB/s, cold", "GB/s, warm");
  for (unsigned threads = 1; threads < cores; threads *= 4)
    time_threads(sample, name, make, threads);
  time_threads(sample, name, make, cores);
}

void time_gpu(const Sample& sample, unsigned cores) {
  const GpuSearch search = find_gpus();
  if (search.gpus.empty()) throw DeviceError(search.why_none);
  const Gpu& gpu = search.gpus.front();
  const MakeInverter make = [&](InverterOptions options) {
    return make_cuda_inverter(std::move(options), gpu, gpu.free_bytes / 2 / cores);
  };
  fmt::print("GPU: {}\n", gpu.name);
  compare_with_cpu(sample, make);
  time_inverter(sample, "cuda", make, cores);
#ifdef GPUIDX_HAS_CUDA
  time_stages(sample, gpu);
  time_tunings(sample, gpu);
  time_histogram(gpu);
  time_sorts(gpu);
#endif
}

}  // namespace
}  // namespace gpuidx::bench

int main(int argc, char** argv) {
  using namespace gpuidx::bench;
  constexpr unsigned kMostThreads = 16;
  const std::string_view device = argc == 3 ? argv[1] : "";
  if (device != "cpu" && device != "cuda") {
    std::fputs("Usage: kernels_bench cpu|cuda TEXT_FILE\n", stderr);
    return 2;
  }
  try {
    const Sample sample(argv[2]);
    const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads);
    if (device == "cuda") {
      time_gpu(sample, cores);
    } else {
      time_inverter(sample, "cpu", gpuidx::make_cpu_inverter, cores);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernels_bench: %s\n", error.what());
    return 1;
  }
}
