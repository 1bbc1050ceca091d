#pragma once

#include "engine/build/device_choice.h"
#include "engine/job/gpu_choice.h"

namespace gpuidx {

// Makes the inverters of up to `threads` workers, each on the GPU that has the fewest. Workers take
// a batch whenever they are free, so a faster GPU gets more.
//
// An inverter that runs out of device memory makes that segment on the CPU, and the GPU's later
// segments get half the memory, until many have fitted. Any other failure is a DeviceError.
class GpuInverters {
 public:
  GpuInverters(const GpuSet& gpus, unsigned threads);

  // Any thread may call these, on any copy.
  std::unique_ptr<Inverter> operator()(InverterOptions options) const;
  std::string shortages() const;  // for the user; empty if there were none

 private:
  struct Roster;

  std::shared_ptr<Roster> roster_;
};

}  // namespace gpuidx
