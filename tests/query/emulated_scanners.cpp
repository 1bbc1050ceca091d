#include <utility>

#include "tests/query/scanners.h"
#include "tests/simt/emulator.h"

namespace gpuidx::test {
namespace {

Scanner emulated(std::string name, simt::Schedule schedule, const PhraseScanTuning& tuning) {
  return {std::move(name), [=](const PhraseAutomaton& automaton) {
            simt::set_schedule(schedule);
            return on_emulator::make_phrase_scanner(automaton, 0, tuning);
          }};
}

}  // namespace

std::vector<Scanner> scanners() {
  return {emulated("forward", simt::Schedule::kForward, {}),
          emulated("reverse", simt::Schedule::kReverse, kSmallScan),
          emulated("random", simt::Schedule::kRandom, kSmallScan)};
}

}  // namespace gpuidx::test
