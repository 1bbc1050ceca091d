// Each test shows a kind of bug that the emulator catches, beside the code that is right.
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "kernels/cuda/kernel.h"
#include "tests/simt/emulator.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

using simt::Schedule;
using Values = std::vector<std::uint32_t>;

constexpr std::uint32_t kThreads = 64;
constexpr Grid kGrid{2, kThreads, kThreads * sizeof(std::uint32_t)};

Values run(void (*kernel)(Numbers), Grid grid = kGrid) {
  Stream stream;
  DeviceArray<std::uint32_t> out;
  launch(stream, grid, kernel, stream.zeroed(out, grid.blocks * grid.threads));
  Values values(out.size());
  stream.download(out.span(), values.data());
  stream.synchronize();
  return values;
}

template <class Program>
std::set<Values> outcomes(Program program) {
  std::set<Values> seen;
  for (const Schedule schedule : {Schedule::kForward, Schedule::kReverse, Schedule::kRandom}) {
    simt::set_schedule(schedule);
    seen.insert(program());
  }
  return seen;
}

std::set<Values> outcomes(void (*kernel)(Numbers)) {
  return outcomes([kernel] { return run(kernel); });
}

template <bool kBarrier>
__global__ void read_neighbour(Numbers out) {
  auto* shared = shared_memory<std::uint32_t>();
  shared[threadIdx.x] = threadIdx.x;
  if (kBarrier) __syncthreads();
  out[thread_index()] = shared[threadIdx.x == 0 ? 0 : threadIdx.x - 1];
}

// The compare-and-swap fails, and is not tried again, if another thread comes between.
__global__ void count_without_retry(Numbers out) {
  const std::uint32_t seen = load_relaxed(out[0]);
  atomicCAS(&out[0], seen, seen + 1);
}

__global__ void read_earlier_block(Numbers out) {
  if (threadIdx.x == 0) out[blockIdx.x] = blockIdx.x == 0 ? 1 : load_relaxed(out[0]);
}

TEST(Emulator, RightKernelsHaveOneOutcome) {
  const auto seen = outcomes(read_neighbour<true>);
  ASSERT_EQ(seen.size(), 1U);
  EXPECT_EQ(seen.begin()->back(), kThreads - 2);

  const auto sums = outcomes(+[](Numbers out) {
    const std::uint32_t odd = __ballot_sync(~0U, threadIdx.x % 2 == 1);
    atomicAdd(&out[0], __popc(odd) + __shfl_sync(~0U, threadIdx.x % 32, 3));
  });
  ASSERT_EQ(sums.size(), 1U);
  EXPECT_EQ(sums.begin()->front(), 2 * kThreads * (16 + 3));
}

TEST(Emulator, CatchesAMissingBarrier) {
#ifdef __SANITIZE_THREAD__
  EXPECT_DEATH((run(read_neighbour<false>), std::abort()), "data race");
#else
  EXPECT_GT(outcomes(read_neighbour<false>).size(), 1U);
#endif
}

TEST(Emulator, CatchesALostUpdate) { EXPECT_GT(outcomes(count_without_retry).size(), 1U); }

TEST(Emulator, CatchesRelianceOnTheOrderOfBlocks) {
  EXPECT_GT(outcomes(read_earlier_block).size(), 1U);
}

TEST(Emulator, PoisonsSharedMemoryForEachBlock) {
  const Values values = run([](Numbers out) {
    out[thread_index()] = std::exchange(shared_memory<std::uint32_t>()[threadIdx.x], 0);
  });
  EXPECT_EQ(values, Values(values.size(), simt::kPoison * 0x01010101U));
}

TEST(Emulator, CatchesABufferReusedBeforeItsCopy) {
  const auto copy_then_overwrite = [](bool wait) {
    Stream stream;
    DeviceArray<std::uint32_t> device;
    Values values{1};
    stream.upload(values, device);
    if (wait) stream.synchronize();
    values[0] = 2;
    return Values{stream.read_last(device.span())};
  };
  EXPECT_EQ(outcomes([&] { return copy_then_overwrite(true); }), std::set{Values{1}});
  EXPECT_GT(outcomes([&] { return copy_then_overwrite(false); }).size(), 1U);
}

TEST(Emulator, RefusesWhatAGpuWould) {
  EXPECT_THROW(run(read_neighbour<true>, {1, 2048, 8192}), DeviceError);
  EXPECT_THROW(run(read_neighbour<true>, {1, kThreads, kMaxSharedBytes + 1}), DeviceError);
  Values host(4);
  EXPECT_THROW(Stream().fill_bytes(Numbers{host.data(), 4}, 0), DeviceError);
}

TEST(EmulatorDeathTest, CatchesABarrierThatSomeThreadsMiss) {
  EXPECT_DEATH(run([](Numbers) {
                 if (threadIdx.x > 0) __syncthreads();
               }),
               "never come");
}

TEST(EmulatorDeathTest, CatchesAnIndexPastASpan) {
  EXPECT_DEATH(run([](Numbers out) { out[thread_index() + 1] = 1; }), "i < size_");
}

// Calls `misuse` with a stream of the first of two devices, and memory of the second.
void with_two_devices(void (*misuse)(const Stream&, Numbers)) {
  simt::set_devices({{}, {}});
  simt::set_schedule(Schedule::kForward);
  const Stream stream;
  use_device(1);
  DeviceArray<std::uint32_t> array;
  misuse(stream, array.reset(kThreads));
}

TEST(EmulatorDeathTest, CatchesAStreamOrMemoryOfAnotherDevice) {
  const auto fill = [](const Stream& stream, Numbers memory) { stream.fill_bytes(memory, 0); };
  EXPECT_DEATH(with_two_devices(fill), "a stream of another device");
  const auto fill_from_first = [](const Stream& stream, Numbers memory) {
    use_device(0);
    stream.fill_bytes(memory, 0);
  };
  EXPECT_DEATH(with_two_devices(fill_from_first), "memory of another device");
}

#ifdef __SANITIZE_ADDRESS__
TEST(EmulatorDeathTest, CatchesAKernelInMemoryOfAnotherDevice) {
  const auto write_from_first = [](const Stream& stream, Numbers memory) {
    use_device(0);
    for_each_index(stream, kThreads, [=](std::uint32_t i) { memory[i] = i; });
  };
  EXPECT_DEATH(with_two_devices(write_from_first), "use-after-poison");
}

TEST(EmulatorDeathTest, CatchesAWritePastSharedMemory) {
  EXPECT_DEATH(run(read_neighbour<true>, {1, kThreads, kGrid.shared_bytes - 4}), "overflow");
}

TEST(EmulatorDeathTest, CatchesAMisalignedLoad) {
  EXPECT_DEATH(run([](Numbers out) { out[0] = out.slice(1, 5).as<uint4>()[0].x; }), "misaligned");
}
#endif

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT
