// How counting and training share their work among GPUs.
#include <atomic>
#include <chrono>
#include <iterator>
#include <sstream>
#include <thread>

#include "engine/train/cooccur.h"
#include "engine/train/glove.h"
#include "engine/train/pair_device.h"
#include "engine/train/word2vec.h"
#include "tests/simt/several_gpus.h"
#include "tests/support/program.h"
#include "tests/support/thread_cluster.h"

namespace gpuidx::test {
namespace {

class TrainingGpus : public SeveralGpus {
 protected:
  Snapshot index_of(const std::string& text) const {
    folder_.write("text", text);
    build_index("index", on(Device::kCpu));
    return Snapshot(folder_.path("index"));
  }

  std::string cooccurrences(const Snapshot& index, const Resources& resources) const {
    CooccurOptions options;
    options.output = folder_.path("pairs");
    options.corpus.filter.min_count = 1;
    options.resources = resources;
    write_cooccurrences(index, options);
    return read_file(options.output);
  }

  // The numbers in a text file of vectors.
  std::vector<double> vectors() const {
    std::istringstream numbers(output_of(folder_, "tail -n +2 vectors | cut -d ' ' -f 2-"));
    return {std::istream_iterator<double>(numbers), {}};
  }
};

TEST_F(TrainingGpus, BandsGoToWhicheverIsFree) {
  std::atomic<bool> holds_back = false;
  std::atomic<bool> is_held = false;
  Models models(2);
  models[1].on_wait = [&] {
    is_held = holds_back.load();
    while (holds_back) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  simt::set_devices(models);
  const std::vector<WordId> entries{0, 1, 2, 1, 0};
  const auto counter = pair_device({find_gpus().gpus, ""}).make({3, {1}, 2});
  counter->load({entries, 0, 5});
  const auto cells_of = [&](WordId row, unsigned worker) {
    std::vector<Cell> cells;
    counter->count({row, row + 1}, worker,
                   [&](auto batch) { cells.insert(cells.end(), batch.begin(), batch.end()); });
    return cells;
  };

  holds_back = true;
  std::thread slow([&] { EXPECT_THAT(cells_of(0, 1), ElementsAre(Cell{0, 1, 2})); });
  while (!is_held) std::this_thread::yield();
  const std::size_t before = launches(1);
  for (int i = 0; i < 4; ++i) EXPECT_THAT(cells_of(2, 0), ElementsAre(Cell{2, 1, 2}));
  EXPECT_EQ(launches(1), before);
  holds_back = false;
  slow.join();
}

TEST_F(TrainingGpus, CountAsTheCpuDoesWhenCrowdedAndWriteNothingAfterAFailure) {
  const Snapshot index = index_of(lines_of_words(250, 200));
  const std::string expected = cooccurrences(index, on(Device::kCpu));
  simt::set_devices();
  check_pair_counter(find_gpus().gpus.at(0));
  const std::size_t of_the_check = launches(0);

  // The first room is too small for a band, and the second even for the text.
  for (const std::size_t room : {500 * kKiB, 200 * kKiB}) {
    simt::set_devices(Models(2, {.crowded_at = of_the_check, .bytes_left = room}));
    EXPECT_TRUE(cooccurrences(index, on(Device::kCuda)) == expected) << room;
    EXPECT_GT(simt::record_of(1).refused_allocations, 0U);
  }

  std::filesystem::remove(folder_.path("pairs"));
  simt::set_devices({{}, {.fails_at = of_the_check + 2}});
  EXPECT_THAT([&] { cooccurrences(index, on(Device::kCuda)); },
              ThrowsMessage<DeviceError>(HasSubstr("GPU 1 could not")));
  EXPECT_FALSE(std::filesystem::exists(folder_.path("pairs")));
}

TEST_F(TrainingGpus, TrainWord2vecAsSoManyRanksDo) {
  const Snapshot index = index_of(lines_of_words(110, 20));
  const auto train = [&](const Resources& resources) {
    Word2vecOptions options(Architecture::kCbow);
    options.training.output = folder_.path("vectors");
    options.training.dimension = 4;
    options.training.epochs = 1;
    options.training.resources = resources;
    options.sample = 0.003;
    return train_word2vec(index, options);
  };
  simt::set_devices(Models(3));
  run_on_ranks(3, [&](Cluster& cluster) {
    Resources resources = on(Device::kCpu, 1);
    resources.cluster = &cluster;
    train(resources);
  });
  const std::vector<double> expected = vectors();
  EXPECT_EQ(train(on(Device::kCuda, 3)).device, "GPUs 0,1,2 (SIMT emulator)");
  EXPECT_THAT(vectors(), testing::Pointwise(testing::DoubleNear(1e-4), expected));
}

// No two records of a stratum share a row, so their order within it does not matter.
TEST_F(TrainingGpus, TrainGloveAsTheCpuDoes) {
  std::string words;
  for (int word = 0; word < 4100; ++word) words += 'w' + std::to_string(word) + " 1\n";
  std::vector<CooccurrenceRecord> records;
  for (std::uint32_t word = 1; word <= 16; ++word) {
    for (std::uint32_t step = 0; step < 4; ++step)
      records.push_back({word, word + step, 200.0 + step});
  }
  GloveOptions options;
  options.training.output = folder_.path("vectors");
  options.training.dimension = 2;
  options.training.epochs = 2;
  const auto train = [&](const Resources& resources) {
    options.training.resources = resources;
    train_glove(folder_.write("pairs", as_chars(std::span(records))), folder_.write("words", words),
                options);
    return vectors();
  };
  simt::set_devices(Models(3));
  const std::vector<double> expected = train(on(Device::kCpu));
  EXPECT_THAT(train(on(Device::kCuda, 3)), testing::Pointwise(testing::DoubleNear(2e-3), expected));
  EXPECT_GT(launches(2), 0U);
}

}  // namespace
}  // namespace gpuidx::test
