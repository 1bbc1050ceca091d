// word2vec from an index to a file, with the emulator as its GPU.
#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

#include "engine/train/word2vec.h"
#include "engine/train/word2vec_device.h"
#include "kernels/gpu.h"
#include "tests/simt/emulator.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

TEST(Word2vecPath, NoticesAGpuThatTrainsDifferently) {
  simt::set_schedule(simt::Schedule::kForward);
  const auto one_negative_short = [](Word2vecJob job) {
    --job.shape.negatives;
    return make_cuda_word2vec(job, find_gpus().gpus.at(0));
  };
  EXPECT_THROW(check_word2vec(one_negative_short, Architecture::kCbow), DeviceError);
}

TEST(Word2vecPath, AGpusCheckpointResumesOnTheCpu) {
  simt::set_schedule(simt::Schedule::kReverse);
  const Scratch folder;
  output_of(folder,
            "seq 8 | sed 'c red green blue cyan red' | gpuidx build - --format lines -o index");
  const Snapshot index(folder.path("index"));
  Word2vecOptions options(Architecture::kSkipGram);
  options.sample = 0;
  options.training.dimension = 4;
  options.training.epochs = 2;
  options.training.checkpoint_seconds = 0;
  const auto train = [&](Device device, const TrainingObserver& observer = {}) {
    options.training.output = folder.path("vectors");
    options.training.resources.device = device;
    train_word2vec(index, options, observer);
    std::istringstream numbers(output_of(folder, "tail -n +2 vectors | cut -d ' ' -f 2-"));
    return std::vector(std::istream_iterator<double>(numbers), {});
  };
  const std::vector<double> expected = train(Device::kCpu);
  ASSERT_EQ(expected.size(), 16);

  TrainingObserver observer;
  observer.progress = [](const TrainingProgress&) { throw std::logic_error("interrupted"); };
  EXPECT_THROW(train(Device::kCuda, observer), std::logic_error);
  std::uint64_t resumed = 0;
  observer.progress = [&](const TrainingProgress& now) { resumed = now.resumed_examples; };
  EXPECT_THAT(train(Device::kCpu, observer),
              testing::Pointwise(testing::DoubleNear(1e-4), expected));
  EXPECT_GT(resumed, 0);
}

}  // namespace
}  // namespace gpuidx::test
