// How the engine shares work among GPUs, and what it does when one is crowded or fails.
#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <iterator>
#include <sstream>
#include <thread>

#include "engine/build/build.h"
#include "engine/build/gpu_inverters.h"
#include "engine/error.h"
#include "engine/text/lexicon_builder.h"
#include "engine/train/cooccur.h"
#include "engine/train/glove.h"
#include "engine/train/pair_device.h"
#include "engine/train/word2vec.h"
#include "tests/simt/emulator.h"
#include "tests/support/program.h"
#include "tests/support/thread_cluster.h"

namespace gpuidx::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = kKiB * kKiB;

using Models = std::vector<simt::DeviceModel>;

std::size_t launches(int gpu) { return simt::record_of(gpu).launches; }

// Lines of 20 words, of which some are frequent and others rare.
std::string lines_of_words(int lines, int words) {
  std::string text;
  for (int i = 1; i <= 20 * lines; ++i) {
    text += 'w' + std::to_string(i % 3 == 0 ? i % 7 : i * 31 % words) + (i % 20 == 0 ? '\n' : ' ');
  }
  return text;
}

class SeveralGpus : public testing::Test {
 protected:
  void SetUp() override { simt::set_schedule(simt::Schedule::kReverse); }
  void TearDown() override { simt::set_devices(); }

  static Resources on(Device device, unsigned threads = 2) {
    return {device, threads, std::uint64_t{8} << 30};
  }

  static std::vector<int> chosen(const Resources& resources) {
    std::vector<int> ordinals;
    for (const Gpu& gpu : choose_gpus(resources, true, [](const Gpu&) {}).gpus) {
      ordinals.push_back(gpu.ordinal);
    }
    return ordinals;
  }

  BuildSummary build_index(const std::string& index, const Resources& resources,
                           const std::vector<std::string>& inputs = {"text"}) const {
    BuildOptions options;
    for (const std::string& input : inputs) options.inputs.push_back(folder_.path(input));
    options.read.format = Format::kLines;
    options.resources = resources;
    options.index = folder_.path(index);
    return build(options);
  }

  std::string answers(const std::string& index) const {
    return output_of(folder_,
                     "for c in verify vocab export; do gpuidx $c " + index + " || exit; done");
  }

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

  Scratch folder_;
};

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
  EXPECT_EQ(answers("gpus"), answers("cpu"));

  simt::set_devices(Models(2));
  EXPECT_EQ(build_index("gpus", on(Device::kCuda), both).device, "GPUs 0,1 (SIMT emulator)");
  build_index("cpu", on(Device::kCpu), both);
  EXPECT_EQ(answers("gpus"), answers("cpu"));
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
  EXPECT_EQ(answers("gpus"), answers("cpu"));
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

TEST_F(SeveralGpus, BandsGoToWhicheverIsFree) {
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

TEST_F(SeveralGpus, CountAsTheCpuDoesWhenCrowdedAndWriteNothingAfterAFailure) {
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

TEST_F(SeveralGpus, TrainWord2vecAsSoManyRanksDo) {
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
TEST_F(SeveralGpus, TrainGloveAsTheCpuDoes) {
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
