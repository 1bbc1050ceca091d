#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/job/resources.h"
#include "kernels/inverter.h"
#include "storage/analyzer_settings.h"

namespace gpuidx {

struct DeviceChoice {
  using MakeInverter = std::function<std::unique_ptr<Inverter>(InverterOptions)>;

  std::string name;
  std::function<std::string()> warning;  // of the choice, and of the work so far
  std::uint64_t host_bytes = 0;          // that the device's driver takes
  MakeInverter make_inverter;            // for one of the resources' threads
};

// `input_bytes` is empty if the size is unknown. Throws DeviceError if a GPU was demanded and is
// missing or gives wrong results.
DeviceChoice choose_device(const Resources& resources, const AnalyzerSettings& analyzer,
                           std::optional<std::uint64_t> input_bytes);

// Throws DeviceError unless the device packs a sample text exactly as the CPU does.
void check_against_cpu(const DeviceChoice::MakeInverter& device, const AnalyzerSettings& analyzer);

}  // namespace gpuidx
