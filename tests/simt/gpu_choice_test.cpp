// Which of several GPUs a job and its ranks get.
#include "engine/job/gpu_choice.h"
#include "engine/build/device_choice.h"
#include "engine/error.h"
#include "tests/simt/several_gpus.h"
#include "tests/support/thread_cluster.h"

namespace gpuidx::test {
namespace {

std::vector<int> chosen(const Resources& resources) {
  std::vector<int> ordinals;
  for (const Gpu& gpu : choose_gpus(resources, true, [](const Gpu&) {}).gpus) {
    ordinals.push_back(gpu.ordinal);
  }
  return ordinals;
}

TEST_F(SeveralGpus, AreAllChosenUnlessSomeAreNamed) {
  simt::set_devices(Models(4));
  Resources resources = on(Device::kAuto, 8);
  resources.gpus = {3, 1};
  EXPECT_THAT(chosen(resources), ElementsAre(1, 3));
  EXPECT_FALSE(simt::record_of(0).was_started);
  EXPECT_THAT(chosen(on(Device::kAuto, 8)), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(chosen(on(Device::kAuto, 2)), ElementsAre(0, 1));

  resources.gpus = {1, 4};
  EXPECT_THAT([&] { chosen(resources); }, ThrowsMessage<DeviceError>(HasSubstr("no GPU 4")));
  resources.gpus = {1, 1};
  EXPECT_THROW(chosen(resources), UsageError);
  resources.device = Device::kCpu;
  resources.gpus = {1};
  EXPECT_THROW(chosen(resources), UsageError);
}

TEST_F(SeveralGpus, AnUnfitOneIsPassedOverUnlessItIsNamed) {
  simt::set_devices(Models(3));
  const auto check = [](const Gpu& gpu) {
    if (gpu.ordinal == 1) throw DeviceError("it is wrong");
  };
  Resources resources = on(Device::kCuda, 3);
  const GpuSet set = choose_gpus(resources, true, check);
  EXPECT_EQ(set.name(), "GPUs 0,2 (SIMT emulator)");
  EXPECT_EQ(set.warning, "not using GPU 1, the SIMT emulator: it is wrong");
  resources.gpus = {0, 1};
  EXPECT_THROW(choose_gpus(resources, true, check), DeviceError);
}

TEST_F(SeveralGpus, AreDealtToAMachinesRanks) {
  simt::set_devices(Models(3));
  const auto deal = [](unsigned ranks) {
    std::vector<std::string> hands(ranks);
    run_on_ranks(ranks, [&](Cluster& cluster) {
      Resources resources = on(Device::kAuto, 3);
      resources.cluster = &cluster;
      const GpuSet set = choose_gpus(resources, true, [](const Gpu&) {});
      std::string& hand = hands[cluster.rank()];
      for (const Gpu& gpu : set.gpus) hand += std::to_string(gpu.ordinal);
      hand += '/' + std::to_string(set.sharers);
    });
    return hands;
  };
  EXPECT_THAT(deal(2), ElementsAre("02/1", "1/1"));
  EXPECT_THAT(deal(4), ElementsAre("0/2", "1/1", "2/1", "0/2"));
}

TEST_F(SeveralGpus, StayWithARankThatHasItsOwnAndARankWithNoneIsNamed) {
  simt::set_devices(Models(4));
  run_on_ranks(3, [](Cluster& cluster) {
    const int rank = static_cast<int>(cluster.rank());
    Resources resources = on(rank < 2 ? Device::kAuto : Device::kCpu, 3);
    resources.cluster = &cluster;
    if (rank < 2) resources.gpus = {2 * rank, 2 * rank + 1};
    const GpuSet set = choose_gpus(resources, true, [](const Gpu&) {});
    EXPECT_EQ(set.gpus.size(), resources.gpus.size());
    EXPECT_EQ(set.sharers, 1U);
    EXPECT_EQ(set.warning, "1 of the 3 ranks work on the CPU, such as rank 2");
  });
}

}  // namespace
}  // namespace gpuidx::test
