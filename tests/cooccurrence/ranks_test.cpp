// Counting and training on several ranks, which are threads here.
#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <mutex>

#include "engine/build/build.h"
#include "engine/cluster/post.h"
#include "engine/train/cooccur.h"
#include "engine/train/glove.h"
#include "engine/train/token_ids.h"
#include "engine/train/word2vec.h"
#include "engine/train/word2vec_schedule.h"
#include "tests/cooccurrence/cell_text.h"
#include "tests/cooccurrence/reference.h"
#include "tests/support/scratch.h"
#include "tests/support/thread_cluster.h"

namespace gpuidx::test {
namespace {

class OnRanks : public testing::Test {
 protected:
  // Three threads take the lines' files, so the segments interleave.
  Snapshot index_of(const reference::Lines& lines, std::size_t files = 7) const {
    for (std::size_t file = 0; file < files; ++file) {
      const auto cut = [&](std::size_t i) { return lines.begin() + lines.size() * i / files; };
      folder_.write("text/" + std::to_string(file), reference::as_text({cut(file), cut(file + 1)}));
    }
    BuildOptions options;
    options.inputs = {folder_.path("text")};
    options.index = folder_.path("index");
    options.read.format = Format::kLines;
    options.resources = {Device::kCpu, 3};
    build(options);
    return Snapshot(options.index);
  }

  // The ranks differ in memory, and so would cut their work differently.
  static Resources resources_of(Cluster& cluster) {
    return {
        Device::kCpu, 1, std::uint64_t{cluster.rank() % 2 == 0 ? 1024U : 64U} << 20, {}, &cluster};
  }

  TrainingOptions training_on(Cluster& cluster, TrainingOptions options) const {
    options.output = folder_.path("out");
    options.dimension = 8;
    options.checkpoint_seconds = 0;
    options.resources = resources_of(cluster);
    return options;
  }

  // The last rank fails after so many steps.
  static TrainingObserver failing_after(int steps, const Cluster& cluster) {
    TrainingObserver observer;
    if (cluster.rank() + 1 < cluster.size()) return observer;
    observer.progress = [steps](const TrainingProgress&) mutable {
      if (--steps == 0) throw std::domain_error("killed");
    };
    return observer;
  }

  std::string result() const { return read_file(folder_.path("out")); }

  Scratch folder_;
};

TEST_F(OnRanks, PostCarriesStreamsOfAnyLength) {
  const auto stream_of = [](unsigned rank) {
    std::string bytes;
    for (unsigned i = 0; i < 300'000 * (rank % 3); ++i) bytes += std::to_string(i + rank);
    return bytes;
  };
  run_on_ranks(4, [&](Cluster& cluster) {
    const ByteSource mine = [&](const ByteSink& out) { out(stream_of(cluster.rank())); };
    std::string received;
    const ByteSink receive = [&](std::string_view bytes) { received += bytes; };
    pass_on(cluster, (cluster.rank() + 1) % 4, mine, receive);
    EXPECT_TRUE(std::exchange(received, "") == stream_of((cluster.rank() + 3) % 4));
    relay_to_first(cluster, mine, receive);
    EXPECT_TRUE(received == (cluster.is_first() ? stream_of(1) + stream_of(2) : ""));
  });
}

TEST_F(OnRanks, EachHoldsAFairPartAndEachBlockIsTakenOnce) {
  const Snapshot index = index_of(reference::zipf_lines(3000, 60, 10, 1));
  const Vocabulary vocabulary(index, {}, 1U << 24);
  const TrainingOptions options;
  const Corpus whole(index, vocabulary, Boundary::kLine, folder_.path(), 1U << 24);
  const Schedule in_order(whole, options);
  std::map<std::uint64_t, std::vector<WordId>> expected;
  std::vector<WordId> room;
  for (std::uint64_t turn = 3; turn < 63; ++turn) {
    const TextBlock block = in_order.block(turn, in_order.entries(turn, room));
    expected[block.key].assign(block.entries.begin(), block.entries.end());
  }

  std::mutex mutex;
  std::map<std::uint64_t, std::vector<WordId>> taken;
  const std::vector<std::uint64_t> shares{0, 25, 5, 29, 1};
  run_on_ranks(5, [&](Cluster& cluster) {
    const Corpus part(index, vocabulary, Boundary::kLine, folder_.path(), 0, {}, cluster);
    EXPECT_NEAR(part.part_end() - part.part_first(), whole.size() / 5.0, whole.size() / 100.0);
    EXPECT_EQ(part.fingerprint(), whole.fingerprint());
    const Schedule schedule(part, options);
    const StepBlocks blocks(schedule, 3, shares, cluster);
    EXPECT_EQ(blocks.size(), shares[cluster.rank()]);
    const std::lock_guard lock(mutex);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const TextBlock block = blocks.read(i, room);
      taken[block.key].assign(block.entries.begin(), block.entries.end());
    }
  });
  EXPECT_TRUE(taken == expected);
}

class CountOnRanks : public OnRanks {
 protected:
  void expect_same_bytes(const Snapshot& index, const std::vector<unsigned>& sizes) const {
    using enum CooccurrenceFormat;
    for (const auto& [format, shuffle] :
         {std::pair{kGlove, false}, {kGlove, true}, {kTsv, false}, {kNpz, false}}) {
      CooccurOptions options;
      options.output = folder_.path("out");
      options.corpus.filter.min_count = 1;
      options.window.width = 4;
      options.format = format;
      options.shuffle = shuffle;
      const std::uint64_t cells = write_cooccurrences(index, options).cells;
      const std::string expected = result();
      for (const unsigned ranks : sizes) {
        std::filesystem::remove(options.output);
        run_on_ranks(ranks, [&](Cluster& cluster) {
          CooccurOptions mine = options;
          mine.resources = resources_of(cluster);
          EXPECT_EQ(write_cooccurrences(index, mine).cells, cells);
        });
        EXPECT_TRUE(result() == expected) << static_cast<int>(format) << shuffle << ' ' << ranks;
      }
    }
  }
};

TEST_F(CountOnRanks, GivesTheBytesOfOneProcess) {
  expect_same_bytes(index_of(reference::zipf_lines(1000, 100, 12, 2)), {2, 5});
}

TEST_F(CountOnRanks, NeedsNoTextOrRowsForEachRank) {
  expect_same_bytes(index_of({{"p", "q", "p"}, {"q", "r"}}, 1), {4});
}

// With runs merged two at a time, those that arrive are merged in tiers too.
TEST_F(CountOnRanks, SharesTheRowsEvenlyUnderAnyPlan) {
  const reference::Lines lines = reference::zipf_lines(300, 40, 8, 2);
  const Snapshot index = index_of(lines);
  const Vocabulary vocabulary(index, {}, 1U << 24);
  const std::vector<std::uint64_t> weights(3, 1);
  std::vector<std::string> texts(5);
  run_on_ranks(5, [&](Cluster& cluster) {
    const Corpus corpus(index, vocabulary, Boundary::kLine, folder_.path(), 0, {}, cluster);
    const CountPlan plan{2, 100 + 400 * cluster.rank(), 200 + cluster.rank(), 64, 2};
    CellCount{corpus, vocabulary,     weights,       make_cpu_pair_counter,
              plan,   folder_.path(), [](auto...) {}}
        .write(cells_as_text(vocabulary),
               [&](std::string_view bytes) { texts[cluster.rank()] += bytes; });
  });
  std::string all;
  for (const std::string& text : texts) all += text;
  EXPECT_EQ(reference::parse_tsv(all), reference::count_pairs(lines, 1, 3, false));
  for (const std::string& text : texts) EXPECT_LT(text.size(), all.size() / 3);
}

TEST_F(OnRanks, ACorpusIsTheSameOnAnyNumberOfThreads) {
  const Snapshot index = index_of(reference::zipf_lines(3000, 40, 8, 2), 30);
  const Vocabulary vocabulary(index, {}, 1U << 24);
  TokenIds ids(index, vocabulary, {.unknown = {}, .line_end = -1, .document_end = {}, .shard = {}},
               1U << 24);
  std::vector<std::int32_t> expected(2 * index.commit().size.tokens);
  expected.resize(ids.read(expected));

  const Corpus alone(index, vocabulary, Boundary::kLine, folder_.path(), 0);
  const Corpus shared(index, vocabulary, Boundary::kLine, folder_.path(), 1U << 30, {},
                      Cluster::alone(), 3);
  EXPECT_EQ(shared.fingerprint(), alone.fingerprint());
  std::vector<WordId> buffer;
  for (const Corpus* corpus : {&alone, &shared}) {
    const auto entries = corpus->read(0, corpus->size(), buffer);
    EXPECT_EQ(std::vector<std::int32_t>(entries.begin(), entries.end()), expected);
  }
}

// The words make four groups, so five ranks leave one idle.
TEST_F(OnRanks, GloveGivesTheBytesOfOneProcessAndResumesOnAnyNumber) {
  const Snapshot index = index_of(reference::zipf_lines(400, 200, 14, 5));
  const auto train = [&](unsigned ranks, int steps = -1) {
    std::filesystem::remove(folder_.path("out"));
    run_on_ranks(ranks, [&](Cluster& cluster) {
      GloveOptions options;
      options.training = training_on(cluster, options.training);
      options.training.epochs = 2;
      options.window.width = 2;
      options.corpus.filter.min_count = 1;
      options.corpus.filter.max_size = 5000;
      EXPECT_EQ(train_glove(index, options, {failing_after(steps, cluster)}).words, 5000U);
    });
    return result();
  };
  const std::string expected = train(1);
  for (const unsigned ranks : {2, 5}) EXPECT_TRUE(train(ranks) == expected) << ranks;
  EXPECT_THROW(train(3, 3), std::domain_error);
  EXPECT_THROW(train(1, 2), std::domain_error);
  EXPECT_TRUE(train(4, 4) == expected);  // which leaves too few steps to fail
}

TEST_F(OnRanks, Word2vecLearnsTopicsAndResumesOnAnyNumber) {
  const Snapshot index = index_of(reference::two_topic_lines(3000, 8));
  for (const Architecture architecture : {Architecture::kSkipGram, Architecture::kCbow}) {
    std::atomic<std::uint64_t> resumed = 0;
    const auto train = [&](unsigned ranks, int steps) {
      run_on_ranks(ranks, [&](Cluster& cluster) {
        Word2vecOptions options(architecture);
        options.training = training_on(cluster, options.training);
        options.sample = 0;
        TrainingObserver observer = failing_after(steps, cluster);
        TrainingProgress last;
        if (steps < 0) observer.progress = [&last](const TrainingProgress& now) { last = now; };
        train_word2vec(index, options, observer);
        EXPECT_EQ(last.examples, last.total_examples);
        resumed = last.resumed_examples;
      });
    };
    train(8, -1);
    EXPECT_GT(reference::topic_margin(result()), 0.5);
    EXPECT_EQ(resumed, 0U);
    EXPECT_THROW(train(4, 2), std::domain_error);
    EXPECT_THROW(train(1, 1), std::domain_error);
    train(3, -1);
    EXPECT_GT(resumed, 0U);
    EXPECT_GT(reference::topic_margin(result()), 0.5);
    EXPECT_FALSE(std::filesystem::exists(folder_.path("out.checkpoint")));
  }
}

}  // namespace
}  // namespace gpuidx::test
