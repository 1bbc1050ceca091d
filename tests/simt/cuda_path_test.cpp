// What the CUDA path promises besides its result.
#include <gmock/gmock.h>

#include "engine/build/build.h"
#include "engine/text/lexicon_builder.h"
#include "kernels/cuda/merge.h"
#include "kernels/gpu.h"
#include "tests/reference/random_text.h"
#include "tests/simt/emulator.h"
#include "tests/support/program.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

void add_document(Inverter& inverter, const std::string& text) {
  const std::uint32_t end = text.size() + 1;
  inverter.add({text + "\n", {&end, 1}});
}

TEST(CudaPath, NoticesPostingsThatDisagreeWithTheHistogram) {
  const auto check_counts = [](const std::vector<std::uint32_t>& counts) {
    const std::vector<Posting> postings{{0, 2}, {1, 3}, {1, 1}};
    const std::vector<std::uint32_t> starts{0, 2, 2, 3};
    const std::vector<std::uint8_t> is_stop{0, 1, 0};
    Stream stream;
    DeviceArray<Posting> device_postings;
    DeviceArray<std::uint32_t> device_starts;
    DeviceArray<std::uint32_t> device_counts;
    DeviceArray<std::uint8_t> device_is_stop;
    BlockMerger().check_counts(
        stream, {stream.upload(postings, device_postings), stream.upload(starts, device_starts)},
        {{}, stream.upload(counts, device_counts), stream.upload(is_stop, device_is_stop), {}});
  };
  EXPECT_NO_THROW(check_counts({5, 9, 1}));
  EXPECT_THAT([&] { check_counts({4, 9, 2}); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("2 of 3 terms")));
}

TEST(CudaPath, KeepsToItsShareOfDeviceMemory) {
  constexpr std::size_t kShare = 8U << 20;
  simt::set_schedule(simt::Schedule::kForward);
  for (const bool distinct : {false, true}) {
    reference::RandomText random(1);
    const auto inverter = make_cuda_inverter(inverter_options({}), find_gpus().gpus.at(0), kShare);
    for (std::uint32_t words = 0; !inverter->full();) {
      std::string text;
      for (int i = 0; i < 100; ++i)
        text += (distinct ? std::to_string(++words) : random.word()) + " ";
      add_document(*inverter, text);
    }
    inverter->finish();
    EXPECT_LE(simt::device_bytes_in_use(), kShare);
    EXPECT_GE(simt::device_bytes_in_use(), kShare / 8);
  }
  EXPECT_EQ(simt::device_bytes_in_use(), 0U);
}

TEST(CudaPath, BuildsTheIndexThatTheCpuDoes) {
  const test::Scratch folder;
  BuildOptions options;
  std::string text;
  reference::RandomText random(1);
  for (int i = 1; i <= 4000; ++i) text += random.word() + (i % 9 == 0 ? " of the É\n" : " ");
  options.inputs = {folder.write("text", text)};
  options.read.format = Format::kLines;
  options.resources = {Device::kCuda, 1, std::uint64_t{4} << 30};
  options.index = folder.path("gpu");
  EXPECT_EQ(build(options).device, find_gpus().gpus.at(0).name);
  options.resources.device = Device::kCpu;
  options.index = folder.path("cpu");
  EXPECT_GT(build(options).added.tokens, 500U);
  const auto answers = [&](const std::string& index) {
    return test::output_of(
        folder, "for c in verify vocab export; do gpuidx $c " + index + " || exit; done");
  };
  EXPECT_EQ(answers("gpu"), answers("cpu"));
}

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT
