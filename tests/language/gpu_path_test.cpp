// The language model from an index to its scores, with the emulator as its GPU.
#include <gmock/gmock.h>

#include <filesystem>
#include <numeric>

#include "engine/language/network_device.h"
#include "engine/language/rnnlm.h"
#include "engine/language/scoring.h"
#include "tests/simt/emulator.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

// A GPU whose stages do not wait for one of them.
class HastyAlgebra final : public Algebra {
 public:
  explicit HastyAlgebra(bool ignores_output)
      : real_(make_cuda_algebra(find_gpus().gpus.at(0), Precision::kFull)),
        ignored_(ignores_output ? output_stage() : recurrent_stage()) {}

  void hand_over(Stage& from) override {
    if (&from != &ignored_) real_->hand_over(from);
  }

  Stage& recurrent_stage() override { return real_->recurrent_stage(); }
  Stage& output_stage() override { return real_->output_stage(); }
  bool is_pipelined() const override { return true; }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  std::shared_ptr<float> mirror(std::span<float> values) override { return real_->mirror(values); }
  void upload(std::span<const std::byte> from, void* to) override { real_->upload(from, to); }
  void download(const void* from, std::span<std::byte> to) override { real_->download(from, to); }

 private:
  std::unique_ptr<Algebra> real_;
  Stage& ignored_;
};

TEST(LanguageGpuPath, NoticesAStageThatDoesNotWait) {
  for (const bool ignores_output : {true, false}) {
    simt::set_schedule(ignores_output ? simt::Schedule::kReverse : simt::Schedule::kRandom);
    HastyAlgebra hasty(ignores_output);
    EXPECT_THROW(check_algebra(hasty, CellKind::kElman), DeviceError) << ignores_output;
  }
}

TEST(LanguageGpuPath, UploadsMoreThanItsPinnedMemory) {
  simt::set_schedule(simt::Schedule::kReverse);
  const auto algebra = make_cuda_algebra(find_gpus().gpus.at(0), Precision::kFull);
  std::vector<float> values(1'200'000);
  std::iota(values.begin(), values.end(), 0.0F);
  std::vector<float> back(values.size());
  algebra->download(algebra->mirror(values).get(), std::as_writable_bytes(std::span(back)));
  EXPECT_TRUE(back == values);
}

TEST(LanguageGpuPath, AGpusCheckpointResumesOnTheCpu) {
  simt::set_schedule(simt::Schedule::kReverse);
  const Scratch folder;
  output_of(folder, "seq 6 | sed 'c red green blue cyan red' > text && gpuidx build text -o index");
  const Snapshot index(folder.path("index"));
  RnnlmOptions options;
  options.cell = CellKind::kLstm;
  options.valid = folder.path("text");
  options.streams = 2;
  options.steps = 6;
  options.samples = 4;
  options.training.output = folder.path("model");
  options.training.dimension = 4;
  options.training.epochs = 2;
  options.training.learning_rate = 0.5F;
  options.training.checkpoint_seconds = 0;
  const auto train = [&](Device device, const TrainingObserver& observer = {}) {
    options.training.resources.device = device;
    return train_rnnlm(index, options, observer).perplexity;
  };
  const double expected = train(Device::kCpu);

  TrainingObserver observer;
  observer.progress = [](const TrainingProgress&) { throw std::logic_error("interrupted"); };
  EXPECT_THROW(train(Device::kCuda, observer), std::logic_error);
  ASSERT_TRUE(std::filesystem::exists(folder.path("model.checkpoint")));
  const double resumed = train(Device::kCpu);
  EXPECT_NEAR(resumed, expected, 1e-3 * expected);

  PassOptions pass;
  pass.inputs = {options.valid};
  pass.resources.device = Device::kCuda;
  const ScoringSummary scored = score_documents(LanguageModel(folder.path("model")), pass,
                                                [](std::string_view, const TextScore&) {});
  EXPECT_THAT(scored.device, testing::HasSubstr("emulator"));
  EXPECT_NEAR(scored.total.perplexity(), resumed, 1e-4);
  EXPECT_EQ(simt::device_bytes_in_use(), 0);
}

}  // namespace
}  // namespace gpuidx::test
