// The kernel suite's devices, for the program that runs it on the emulator.
#include "tests/kernels/devices.h"

#include <utility>

#include "kernels/cuda/inverter.h"
#include "tests/simt/emulator.h"

namespace gpuidx::test {
namespace {

Device emulated(std::string name, simt::Schedule schedule, const CudaTuning& tuning) {
  Device device{std::move(name), [=](InverterOptions options) {
                  simt::set_schedule(schedule);
                  return on_emulator::make_inverter(std::move(options), 0, tuning);
                }};
  device.make_word2vec = [schedule](const Word2vecJob& job, unsigned warps) {
    simt::set_schedule(schedule);
    return on_emulator::make_word2vec(job, 0, 1, with_warps(warps));
  };
  return device;
}

}  // namespace

std::vector<Device> devices() {
  return {emulated("forward", simt::Schedule::kForward, {}),
          emulated("reverse", simt::Schedule::kReverse, small_tuning()),
          emulated("random", simt::Schedule::kRandom, colliding_tuning())};
}

}  // namespace gpuidx::test
