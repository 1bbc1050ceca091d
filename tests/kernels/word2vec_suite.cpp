// Every word2vec trainer against the reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/cpu/huge_array.h"
#include "tests/kernels/devices.h"
#include "tests/reference/word2vec.h"

namespace gpuidx::test {
namespace {

using Blocks = std::vector<std::vector<WordId>>;

constexpr std::uint32_t kWords = 24;
constexpr std::uint32_t kFrequentWords = 8;
constexpr float kRate = 0.03F;
constexpr double kTolerance = 1e-4;

// Rows and tables with no pattern. There are so few words that windows often repeat one.
class RandomModel {
 public:
  explicit RandomModel(const Word2vecShape& shape)
      : shape_(shape), rows_(2 * kWords * shape.stride()), updates_(kWords) {
    std::normal_distribution<float> value(0, 0.6F / std::sqrt(shape.dimension));
    for (std::size_t row = 0; row < 2 * kWords; ++row) {
      std::generate_n(&rows_[row * shape.stride()], shape.dimension,
                      [&] { return value(random_); });
    }
    for (WordId word = 0; word < kWords; ++word) {
      keep_up_to_.push_back(word < 3 ? 1U << 31 : ~0U);
      noise_.push_back({static_cast<std::uint32_t>(random_()), word / 3});
      updates_[word] = word < kFrequentWords ? 1e9F : 0;
    }
  }

  Word2vecJob job() const {
    return {shape_,   rows_.data(), &rows_[kWords * shape_.stride()], keep_up_to_, noise_,
            updates_, 1e9};
  }

  std::vector<WordId> text(std::size_t entries, std::uint32_t mean_line) {
    std::vector<WordId> text(entries);
    for (WordId& entry : text) {
      entry = random_() % mean_line == 0 ? kBoundary : random_() % (1 + random_() % kWords);
    }
    return text;
  }

 private:
  std::mt19937 random_;
  Word2vecShape shape_;
  HugeArray<float> rows_;
  std::vector<std::uint32_t> keep_up_to_;
  std::vector<NoiseColumn> noise_;
  std::vector<float> updates_;
};

// The largest difference, which is infinite for a NaN. The padding must be zero.
double distance(const Word2vecJob& job, const reference::Word2vec& expected) {
  double largest = 0;
  for (const auto& [rows, values] :
       {std::pair(&expected.input, job.input), std::pair(&expected.output, job.output)}) {
    for (std::size_t at = 0; at < kWords * job.shape.stride(); ++at) {
      const std::vector<double>& row = (*rows)[at / job.shape.stride()];
      const std::size_t i = at % job.shape.stride();
      const double difference = std::abs(values[at] - (i < row.size() ? row[i] : 0));
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
  }
  return largest;
}

class Word2vecTrainers : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (!GetParam().why_absent.empty()) GTEST_SKIP() << GetParam().why_absent;
  }

  struct Errors {
    double before;
    double after;
  };

  // Trains the blocks in two steps, and compares the model with the reference's result.
  static Errors train(const Word2vecJob& job, const Blocks& blocks, unsigned workers, float rate) {
    const auto block = [&](std::size_t i) { return TextBlock{blocks[i], i + 7, rate}; };
    reference::Word2vec expected(job);
    for (std::size_t i = 0; i < blocks.size(); ++i) expected.train(block(i));
    const double before = distance(job, expected);

    const auto trainer = GetParam().make_word2vec(job, workers);
    Loss loss = trainer->train(1, [&](std::uint32_t i, auto&) { return block(i); });
    loss = loss + trainer->train(blocks.size() - 1, [&](auto i, auto&) { return block(i + 1); });
    trainer->fetch();
    EXPECT_EQ(loss.terms, expected.loss.terms);
    EXPECT_NEAR(loss.sum, expected.loss.sum, (workers == 1 ? 1e-4 : 1e-2) * expected.loss.sum);
    return {before, distance(job, expected)};
  }

  static void expect_reference(std::uint32_t dimension, std::uint32_t window,
                               std::uint32_t negatives, std::size_t entries) {
    for (const Architecture architecture : {Architecture::kSkipGram, Architecture::kCbow}) {
      SCOPED_TRACE(testing::Message() << "architecture " << static_cast<int>(architecture)
                                      << ", dimension " << dimension << ", window " << window);
      RandomModel model({architecture, kWords, dimension, window, negatives});
      const Blocks blocks{model.text(entries / 4, 3), {}, {5}, model.text(entries, 10 * window)};
      const Errors errors = train(model.job(), blocks, 1, kRate);
      EXPECT_GT(errors.before, 20 * kTolerance);
      EXPECT_LT(errors.after, kTolerance);
    }
  }
};

TEST_P(Word2vecTrainers, DefaultShape) { expect_reference(100, 5, 5, 90); }

TEST_P(Word2vecTrainers, AnyDimension) {
  for (const std::uint32_t dimension : {1, 7, 16, 33, 400}) expect_reference(dimension, 5, 5, 12);
}

TEST_P(Word2vecTrainers, AnyWindowAndNoise) {
  expect_reference(12, 1, 1, 30);
  expect_reference(12, 2, 12, 15);
  expect_reference(12, 15, 6, 30);
  expect_reference(12, 45, 2, 50);
}

// Workers race, so only the loss can be compared, unless the emulator runs them in order.
TEST_P(Word2vecTrainers, SeveralWorkersTakeEveryWindowOnce) {
  for (const Architecture architecture : {Architecture::kSkipGram, Architecture::kCbow}) {
    RandomModel model({architecture, kWords, 20, 3, 5});
    const Blocks blocks{model.text(10, 9), model.text(40, 9), model.text(30, 50)};
    const Errors errors = train(model.job(), blocks, 3, kRate / 3);
    EXPECT_LT(errors.after, GetParam().name == "forward" ? kTolerance : 2 * errors.before);
  }
}

using Word2vecWarps = Word2vecTrainers;

// Every window has a frequent word here, and none a rare one, by the job's estimate.
TEST_P(Word2vecWarps, CutTheChangeToARowThatManyHold) {
  constexpr unsigned kWarps = 60;
  constexpr WordId kRare = kWords - 1;
  constexpr WordId kFrequent = kFrequentWords - 1;
  const std::vector<WordId> text{kFrequent, kRare};
  const TextBlock block{text, 1, kRate};
  RandomModel model({Architecture::kSkipGram, kWords, 20, 3, 5});
  const Word2vecJob job = model.job();
  const reference::Word2vec before(job);
  reference::Word2vec alone = before;
  alone.train(block);
  const auto trainer = GetParam().make_word2vec(job, kWarps);
  trainer->train(1, [&](std::uint32_t, auto&) { return block; });
  trainer->fetch();

  const auto share_of_change = [&](WordId word) {
    const float* const row = job.input + word * job.shape.stride();
    double made = 0;
    double whole = 0;
    for (std::size_t i = 0; i < job.shape.dimension; ++i) {
      made += std::abs(row[i] - before.input[word][i]);
      whole += std::abs(alone.input[word][i] - before.input[word][i]);
    }
    return made / whole;
  };
  constexpr double kPairsOfOthers = (kWarps - 1) * 4 * 6;
  const double cut = kRate * kPairsOfOthers / Word2vecTuning().most_unseen_change;
  EXPECT_NEAR(share_of_change(kFrequent) * cut, 1, 0.1);
  EXPECT_NEAR(share_of_change(kRare), 1, 0.1);
}

TEST(CpuWord2vec, AThreadAddsItsShareOfTheChangeToAFrequentWord) {
  RandomModel model({Architecture::kSkipGram, kWords, 20, 3, 5});
  const std::vector<WordId> text = model.text(100, 20);
  const TextBlock block{text, 1, kRate};
  const reference::Word2vec before(model.job());
  reference::Word2vec expected = before;
  expected.train(block);
  for (WordId word = 0; word < kFrequentWords; ++word) {
    for (std::size_t i = 0; i < 20; ++i) {
      expected.input[word][i] = std::midpoint(before.input[word][i], expected.input[word][i]);
      expected.output[word][i] = std::midpoint(before.output[word][i], expected.output[word][i]);
    }
  }
  make_cpu_word2vec(model.job(), 2)->train(1, [&](std::uint32_t, auto&) { return block; });
  EXPECT_LT(distance(model.job(), expected), kTolerance);
}

std::vector<Device> word2vec_devices() {
  std::vector<Device> all = devices();
  std::erase_if(all, [](const Device& d) { return !d.make_word2vec && d.why_absent.empty(); });
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Word2vecTrainers, testing::ValuesIn(word2vec_devices()),
                         testing::PrintToStringParamName());

std::vector<Device> word2vec_gpus() {
  std::vector<Device> all = word2vec_devices();
  std::erase_if(all, [](const Device& device) { return device.name.starts_with("cpu"); });
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Word2vecWarps, testing::ValuesIn(word2vec_gpus()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuidx::test
