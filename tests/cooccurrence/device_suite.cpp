// Counting and GloVe on every device, against the reference.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "engine/build/build.h"
#include "engine/train/cooccur.h"
#include "engine/train/glove.h"
#include "engine/train/glove_device.h"
#include "engine/train/pair_device.h"
#include "tests/cooccurrence/cell_text.h"
#include "tests/cooccurrence/devices.h"
#include "tests/cooccurrence/reference.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

constexpr std::size_t kRoomForTenExamples = 2 * 10 * sizeof(GloveExample);

class OnDevice : public testing::TestWithParam<TrainingDevice> {
 protected:
  void SetUp() override {
    if (!GetParam().why_absent.empty()) GTEST_SKIP() << GetParam().why_absent;
    GetParam().select();
  }

  static Resources resources() {
    return {GetParam().gpu ? Device::kCuda : Device::kCpu, 2, std::uint64_t{2} << 30};
  }

  static MakePairCounter counter() {
    GpuSet device;
    if (GetParam().gpu) device.gpus = {*GetParam().gpu};
    return pair_device(device).make;
  }

  static std::unique_ptr<GloveTrainer> trainer(const GloveArrays& arrays, float rate,
                                               std::uint32_t warps) {
    const std::optional<Gpu>& gpu = GetParam().gpu;
    return gpu ? make_cuda_glove_trainer(arrays, rate, warps, *gpu, kRoomForTenExamples)
               : make_cpu_glove_trainer(arrays, rate);
  }

  Snapshot index_of(const reference::Lines& lines) const {
    BuildOptions options;
    options.inputs = {scratch_.write("text.txt", reference::as_text(lines))};
    options.index = scratch_.path("index");
    options.resources = {Device::kCpu, 1};
    build(options);
    return Snapshot(options.index);
  }

  Scratch scratch_;
};

TEST_P(OnDevice, CountsAsBruteForceDoes) {
  const reference::Lines lines = reference::zipf_lines(120, 60, 9, 1);
  CooccurOptions options;
  options.output = scratch_.path("pairs");
  options.vocabulary_output = scratch_.path("vocabulary");
  options.corpus.filter.min_count = 2;
  options.window.width = 7;
  options.resources = resources();
  const CooccurSummary summary = write_cooccurrences(index_of(lines), options);

  const reference::Pairs expected = reference::count_pairs(lines, 2, 7, true);
  const reference::Pairs found =
      reference::parse_records(read_file(options.output), read_file(options.vocabulary_output));
  EXPECT_LT(reference::difference(found, expected), 1e-12);
  EXPECT_EQ(summary.cells, expected.size());
  EXPECT_EQ(summary.device, GetParam().gpu ? GetParam().gpu->name : "CPU");
}

// Chunks that cut lines and windows, bands of one row and of many, and runs merged in three tiers.
TEST_P(OnDevice, CountsTheSameUnderAnyPlan) {
  const reference::Lines lines = reference::zipf_lines(40, 40, 6, 2);
  const Snapshot index = index_of(lines);
  const Vocabulary vocabulary(index, {}, 1U << 24);
  const Corpus corpus(index, vocabulary, Boundary::kLine, scratch_.path(), 0);
  for (const auto& [window, plan] :
       std::vector<std::pair<int, CountPlan>>{{1, {1, 1U << 20, 1U << 20, 1U << 20, 32}},
                                              {3, {3, 90, 700, 64, 2}},
                                              {60, {2, 50, 2000, 1000, 3}},
                                              {4, {2, 500, 1, 1, 32}}}) {
    const std::vector<std::uint64_t> weights(window, 1);
    std::string text;
    CellCount{corpus, vocabulary, weights, counter(), plan, scratch_.path(), [](auto...) {}}.write(
        cells_as_text(vocabulary), [&](std::string_view bytes) { text += bytes; });
    EXPECT_EQ(reference::parse_tsv(text), reference::count_pairs(lines, 1, window, false))
        << window;
  }
}

TEST_P(OnDevice, GivesTheCellsOfAHugeVocabularyInOrder) {
  constexpr WordId kLast = 299'999;
  constexpr std::uint64_t kNear = std::uint64_t{1} << 40;
  const std::vector<WordId> entries{kLast, 7, 70'000, kBoundary, 3, 7};
  const auto pairs = counter()({kLast + 1, {kNear, 1}, 1});
  std::vector<Cell> cells;
  const auto count = [&](std::uint32_t first, std::uint32_t end) {
    cells.clear();
    pairs->load({entries, first, end});
    pairs->count({0, kLast + 1}, 0,
                 [&](auto batch) { cells.insert(cells.end(), batch.begin(), batch.end()); });
    return cells;
  };
  EXPECT_EQ(count(1, 6), (std::vector<Cell>{{3, 7, kNear},
                                            {7, 3, kNear},
                                            {7, 70'000, kNear},
                                            {7, kLast, kNear},
                                            {70'000, 7, kNear},
                                            {70'000, kLast, 1}}));
  EXPECT_EQ(count(3, 4), std::vector<Cell>());
}

TEST_P(OnDevice, StepsAsTheReferenceDoes) {
  constexpr std::uint32_t kWords = 5;
  constexpr float kRate = 0.2F;
  for (const std::uint32_t dimension : {1, 8, 15, 16, 37, 100}) {
    const GloveRows rows(kWords);
    const GloveModel model(rows, dimension, dimension);
    const GloveArrays& arrays = model.arrays();
    std::vector<reference::GloveRow> expected(rows.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      for (float& value : std::span(arrays.vector(row), dimension)) {
        expected[row].values.push_back(value *= static_cast<float>(dimension));
      }
      expected[row].values.push_back(*arrays.bias(row));
      expected[row].squares.assign(dimension + 1, 1);
    }
    std::mt19937 random(dimension);
    std::uniform_real_distribution<float> share;
    std::vector<GloveExample> examples(20);
    double cost = 0;
    for (GloveExample& e : examples) {
      e = {rows.word_row(random() % kWords), rows.context_row(random() % kWords),
           4 * share(random) - 1, share(random)};
      cost += reference::glove_step(expected[e.word_row], expected[e.context_row], e.log_value,
                                    e.weight, kRate);
    }

    const auto device = trainer(arrays, kRate, 1);
    EXPECT_EQ(device->train({}), 0);
    EXPECT_NEAR(device->train(examples) / cost, 1, 2e-3);
    device->fetch_rows({0, arrays.rows});
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      const float* const vector = arrays.vector(row);
      for (std::uint32_t i = 0; i <= dimension; ++i) {
        const bool is_bias = i == dimension;
        ASSERT_NEAR(is_bias ? arrays.bias(row)[0] : vector[i], expected[row].values[i], 3e-3);
        const float squares = is_bias ? arrays.bias(row)[1] : vector[arrays.width + i];
        ASSERT_NEAR(squares / expected[row].squares[i], 1, 3e-3);
      }
      for (std::uint32_t i = dimension; i < arrays.width; ++i) ASSERT_EQ(vector[i], 0);
    }
  }
}

// A GPU has room to keep the first two blocks, and not the third.
TEST_P(OnDevice, RecurringExamplesTrainAsNewOnesDo) {
  const GloveRows rows(5);
  std::vector<GloveExample> examples;
  for (std::uint32_t i = 0; i < 12; ++i) {
    examples.push_back({rows.word_row(i % 5), rows.context_row(i % 3), static_cast<float>(i), 1});
  }
  const GloveModel first(rows, 8, 1);
  const GloveModel second(rows, 8, 1);
  const auto recurring = trainer(first.arrays(), 0.1F, 1);
  const auto plain = trainer(second.arrays(), 0.1F, 1);
  for (const std::size_t key : {0, 4, 8, 0, 4, 8}) {
    const auto block = std::span(examples).subspan(key, 4);
    EXPECT_EQ(recurring->train_recurring(block, key), plain->train(block));
  }
}

TEST_P(OnDevice, LearnsTopics) {
  GloveOptions options;
  options.training.output = scratch_.path("vectors.txt");
  options.training.dimension = 8;
  options.training.learning_rate = 0.2F;
  options.training.resources = resources();
  options.weighting.x_max = 10;
  std::vector<double> losses;
  GloveObserver observer;
  observer.training.progress = [&](const TrainingProgress& now) {
    if (now.epoch_ended) losses.push_back(now.loss);
  };
  train_glove(index_of(reference::two_topic_lines(300, 6)), options, observer);
  ASSERT_EQ(losses.size(), 15U);
  EXPECT_LT(losses.back(), losses.front() / 10);
  EXPECT_GT(reference::topic_margin(read_file(options.training.output)), 0.5);
}

TEST_P(OnDevice, IsRefusedIfItsResultsAreWrong) {
  const auto with_other_weight = [](PairCounterOptions options) {
    ++options.weights.back();
    return counter()(std::move(options));
  };
  EXPECT_THROW(check_pair_counter(with_other_weight), DeviceError);
  for (const float factor : {1.1F, NAN}) {
    const auto with_other_rate = [factor](const GloveArrays& arrays, float rate, auto warps) {
      return trainer(arrays, factor * rate, warps);
    };
    EXPECT_THROW(check_glove_trainer(with_other_rate), DeviceError);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, OnDevice, testing::ValuesIn(training_devices()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuidx::test
