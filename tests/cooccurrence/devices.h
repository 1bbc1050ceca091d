#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "kernels/gpu.h"

namespace gpuidx::test {

struct TrainingDevice {
  std::string name;
  std::function<void()> select;
  std::optional<Gpu> gpu = {};
  std::string why_absent = {};  // if it is, its tests are skipped
};

inline std::ostream& operator<<(std::ostream& out, const TrainingDevice& device) {
  return out << device.name;
}

// What the device suite runs on. Each program that links the suite defines it.
std::vector<TrainingDevice> training_devices();

}  // namespace gpuidx::test
