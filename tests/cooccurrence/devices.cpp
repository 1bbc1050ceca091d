// Each SIMD target of this processor, and the first GPU.
#include "tests/cooccurrence/devices.h"

#include <hwy/targets.h>

namespace gpuidx::test {

std::vector<TrainingDevice> training_devices() {
  std::vector<TrainingDevice> all;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    all.push_back({std::string("cpu_") + hwy::TargetName(target),
                   [target] { hwy::SetSupportedTargetsForTest(target); }});
  }
  const GpuSearch search = find_gpus();
  if (search.gpus.empty()) {
    all.push_back({"gpu_absent", nullptr, {}, search.why_none});
  } else {
    all.push_back({"gpu_default", [] {}, search.gpus.front()});
  }
  return all;
}

}  // namespace gpuidx::test
