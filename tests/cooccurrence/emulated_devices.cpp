#include "tests/cooccurrence/devices.h"
#include "tests/simt/emulator.h"

namespace gpuidx::test {

std::vector<TrainingDevice> training_devices() {
  const auto emulated = [](const char* name, simt::Schedule schedule) -> TrainingDevice {
    return {name, [schedule] { simt::set_schedule(schedule); }, find_gpus().gpus.at(0)};
  };
  return {emulated("forward", simt::Schedule::kForward),
          emulated("reverse", simt::Schedule::kReverse),
          emulated("random", simt::Schedule::kRandom)};
}

}  // namespace gpuidx::test
