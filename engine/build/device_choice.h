#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/resources.h"
#include "kernels/gpu.h"
#include "kernels/inverter.h"
#include "storage/analyzer_settings.h"

namespace gpuidx {

struct GpuChoice {
  std::optional<Gpu> gpu;  // none for the CPU
  std::string warning;
  std::uint64_t host_bytes = 0;  // that the GPU's driver takes

  std::string name() const { return gpu ? gpu->name : "CPU"; }
};

// For any job. `repays` says whether it is large enough for --device auto to start a GPU, and
// `check` throws DeviceError if the GPU is unfit. That ends the job only if a GPU was demanded.
GpuChoice choose_gpu(const Resources& resources, bool repays,
                     const std::function<void(const Gpu&)>& check);

struct DeviceChoice {
  using MakeInverter = std::function<std::unique_ptr<Inverter>(InverterOptions)>;

  std::string name;
  std::string warning;
  std::uint64_t host_bytes = 0;  // that the device's driver takes
  MakeInverter make_inverter;    // for one of the resources' threads
};

// `input_bytes` is empty if the size is unknown. Throws DeviceError if a GPU was demanded and is
// missing or gives wrong results.
DeviceChoice choose_device(const Resources& resources, const AnalyzerSettings& analyzer,
                           std::optional<std::uint64_t> input_bytes);

// Throws DeviceError unless the device packs a sample text exactly as the CPU does.
void check_against_cpu(const DeviceChoice::MakeInverter& device, const AnalyzerSettings& analyzer);

}  // namespace gpuidx
