#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/job/resources.h"
#include "kernels/gpu.h"

namespace gpuidx {

// Throws DeviceError if the GPU is unfit for a job.
using GpuCheck = std::function<void(const Gpu&)>;

struct GpuSet {
  std::vector<Gpu> gpus;  // none for the CPU
  std::string warning;
  std::uint64_t host_bytes = 0;  // that the GPUs' driver takes
  unsigned sharers = 1;          // the ranks that use each of them, this one included

  std::string name() const;

  // What this rank's batches may take of one of them.
  std::size_t batch_bytes(const Gpu& gpu) const { return gpu.free_bytes / 4 * 3 / sharers; }
};

// Collective. This rank's part of the GPUs that the resources allow: up to one for each thread.
// `repays` says whether the job is large enough for --device auto to start a GPU. An unfit one is
// passed over with a warning, unless it was named or is the last hope of --device cuda.
GpuSet choose_gpus(const Resources& resources, bool repays, const GpuCheck& check);

struct GpuChoice {
  std::optional<Gpu> gpu;  // none for the CPU
  std::string warning;
  std::uint64_t host_bytes = 0;

  std::string name() const { return gpu ? gpu->name : "CPU"; }
};

// Likewise for a job that uses one GPU: the one with the most free memory.
GpuChoice choose_gpu(const Resources& resources, bool repays, const GpuCheck& check);

// Two warnings as one. Either may be empty.
std::string join_notes(const std::string& first, const std::string& second);

}  // namespace gpuidx
