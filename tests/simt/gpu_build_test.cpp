// How a build shares its work among GPUs, and what it does when one is crowded or fails.
#include <array>
#include <thread>

#include "engine/build/gpu_inverters.h"
#include "engine/text/lexicon_builder.h"
#include "tests/simt/several_gpus.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

std::string answers(const Scratch& folder, const std::string& index) {
  return output_of(folder,
                   "for c in verify vocab export; do gpuidx $c " + index + " || exit; done");
}

TEST_F(SeveralGpus, BuildOneIndexAndAFailureLeavesItIntact) {
  folder_.write("text", lines_of_words(50, 300));
  folder_.write("more", lines_of_words(60, 400));
  const std::vector<std::string> both{"text", "more"};
  build_index("cpu", on(Device::kCpu));
  build_index("gpus", on(Device::kCpu));

  simt::set_devices(Models(2));
  choose_device(on(Device::kCuda, 1), resolve(AnalyzerOptions()), {});
  const std::size_t of_the_check = launches(0);
  simt::set_devices(Models(2, {.fails_at = of_the_check + 3}));
  EXPECT_THAT([&] { build_index("gpus", on(Device::kCuda), both); },
              ThrowsMessage<DeviceError>(HasSubstr("GPU 0 could not")));
  EXPECT_EQ(answers(folder_, "gpus"), answers(folder_, "cpu"));

  simt::set_devices(Models(2));
  EXPECT_EQ(build_index("gpus", on(Device::kCuda), both).device, "GPUs 0,1 (SIMT emulator)");
  build_index("cpu", on(Device::kCpu), both);
  EXPECT_EQ(answers(folder_, "gpus"), answers(folder_, "cpu"));
}

// The text is mostly spaces, which are quick to emulate. The first GPU stalls on its first batch
// until the second has worked.
TEST_F(SeveralGpus, BuildGoesOnWhileOneIsBusyAndTellsOfAShortage) {
  std::string text;
  for (int line = 0; line < 900; ++line)
    text += std::to_string(line % 50) + std::string(900, ' ') + '\n';
  folder_.write("text", text);
  build_index("cpu", on(Device::kCpu));
  Models models(2, {.bytes = 32 * kMiB});
  simt::set_devices(models);
  choose_device(on(Device::kCuda, 1), resolve(AnalyzerOptions()), {});
  const std::size_t of_the_check = launches(0);

  models[0].on_wait = [&] {
    while (launches(0) > of_the_check && launches(1) == of_the_check) std::this_thread::yield();
  };
  models[1].crowded_at = of_the_check + 1;
  simt::set_devices(models);
  EXPECT_THAT(build_index("gpus", on(Device::kCuda)).device_warning,
              testing::StartsWith("GPU 1 ran out of memory"));
  EXPECT_EQ(answers(folder_, "gpus"), answers(folder_, "cpu"));
}

void add_lines(Inverter& inverter, const std::string& text) {
  std::vector<std::uint32_t> ends;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') ends.push_back(i + 1);
  }
  inverter.add({text, ends});
}

// Returns whether the inverter packs two batches as the CPU does.
bool packs_as_cpu(Inverter& inverter) {
  const auto on_cpu = make_cpu_inverter(inverter_options({}));
  for (const int words : {100, 500}) {
    add_lines(inverter, lines_of_words(40, words));
    add_lines(*on_cpu, lines_of_words(40, words));
  }
  return same_bytes(inverter.finish(), on_cpu->finish());
}

TEST_F(SeveralGpus, EachWorkerGetsTheOneWithTheFewest) {
  simt::set_devices(Models(3, {.bytes = 32 * kMiB}));
  const auto make = GpuInverters({find_gpus().gpus, ""}, 3);
  std::array inverters{make(inverter_options({})), make(inverter_options({})),
                       make(inverter_options({}))};
  inverters[1].reset();
  inverters[1] = make(inverter_options({}));
  for (const int gpu : {2, 0, 1}) {
    EXPECT_EQ(launches(gpu), 0U);
    EXPECT_TRUE(packs_as_cpu(*inverters[gpu]));
    EXPECT_GT(launches(gpu), 0U);
  }
}

TEST_F(SeveralGpus, RunningOutAtAnyPointLosesNoText) {
  std::size_t refusals = 0;
  for (std::size_t launch = 0; launch < 40; launch += 3) {
    simt::set_devices({{.bytes = 2 * kMiB, .crowded_at = launch}});
    const auto inverter = GpuInverters({find_gpus().gpus, ""}, 1)(inverter_options({}));
    EXPECT_TRUE(packs_as_cpu(*inverter)) << launch;
    refusals += simt::record_of(0).refused_allocations;
  }
  EXPECT_GE(refusals, 8U);
}

TEST_F(SeveralGpus, ACrowdedOneGoesOnWithSmallerSegments) {
  simt::set_devices({{.bytes = 32 * kMiB, .crowded_at = 1, .bytes_left = 2 * kMiB}});
  InverterOptions options = inverter_options({});
  options.max_entries = 1 << 18;
  const auto inverter = GpuInverters({find_gpus().gpus, ""}, 1)(options);
  const std::string batch = lines_of_words(100, 500);
  const auto fits_a_segment = [&] {
    const std::size_t refusals = simt::record_of(0).refused_allocations;
    while (!inverter->full()) add_lines(*inverter, batch);
    inverter->finish();
    return simt::record_of(0).refused_allocations == refusals;
  };
  int failures = 0;
  while (failures < 6 && !fits_a_segment()) ++failures;
  EXPECT_GT(failures, 0);
  EXPECT_LT(failures, 6);
  EXPECT_TRUE(packs_as_cpu(*inverter));
}

TEST_F(SeveralGpus, OneThatStaysFullLeavesWholeSegmentsToTheCpu) {
  simt::set_devices({{.bytes = 32 * kMiB, .crowded_at = 0, .bytes_left = 0}});
  const auto inverter = GpuInverters({find_gpus().gpus, ""}, 1)(inverter_options({}));
  for (int batch = 0; batch < 3; ++batch) {
    add_lines(*inverter, lines_of_words(100, 500));
    EXPECT_FALSE(inverter->full());
  }
  EXPECT_GT(simt::record_of(0).refused_allocations, 0U);
  EXPECT_EQ(inverter->finish().documents.size(), 300U);
}

}  // namespace
}  // namespace gpuidx::test
