// `train skipgram` and `train cbow`, and the sampling beneath them.
#include "engine/train/word2vec.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

#include "engine/train/word_sampling.h"
#include "engine/vectors/neighbours.h"
#include "engine/vectors/vector_reader.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr int kDraws = 200'000;
constexpr double kChanceTolerance = 0.005;

TEST(Sampling, LogisticIsCloseEverywhere) {
  for (int step = -2000; step <= 2000; ++step) {
    const float score = step / 100.0F;
    const double chance = 1 / (1 + std::exp(-double{score}));
    ASSERT_NEAR(logistic(score), chance, 0.001) << score;
    ASSERT_NEAR(pair_loss(score, 1), -std::log(chance), 1e-5) << score;
  }
}

TEST(Sampling, FollowsWord2vecsDistributions) {
  const std::vector<std::uint64_t> counts{9000, 625, 256, 81, 36, 1, 1};
  const WordSampling sampling(counts, 0.009, 1);
  const BlockChoices choices(5, kDraws);
  std::vector<double> noise(counts.size());
  std::vector<double> kept(counts.size());
  std::map<std::uint32_t, double> reaches;
  for (std::uint32_t i = 0; i < kDraws; ++i) {
    noise.at(choices.noise(i, sampling.noise.data(), counts.size())) += 1.0 / kDraws;
    reaches[choices.reach(i, 4)] += 1.0 / kDraws;
    for (std::size_t word = 0; word < counts.size(); ++word) {
      kept[word] += choices.keeps(i, sampling.keep_up_to[word]) ? 1.0 / kDraws : 0;
    }
  }
  const auto near = testing::DoubleNear(kChanceTolerance);
  // The counts to the power 0.75 are 924, 125, 64, 27, 14.7, 1 and 1.
  EXPECT_THAT(noise, testing::Pointwise(near, {0.799, 0.108, 0.055, 0.023, 0.013, 0.001, 0.001}));
  EXPECT_GT(std::min(noise[5], noise[6]), 0.0005);
  // sqrt(90 / count) + 90 / count
  EXPECT_THAT(kept, testing::Pointwise(near, {0.11, 0.523, 0.944, 1.0, 1.0, 1.0, 1.0}));
  ASSERT_EQ(reaches.size(), 4);
  for (const std::uint32_t reach : {1, 2, 3, 4})
    EXPECT_NEAR(reaches[reach], 0.25, kChanceTolerance);
}

class Word2vec : public testing::Test {
 protected:
  void build(const std::string& text) {
    folder_.write("text", text);
    output_of(folder_, "rm -rf index; gpuidx build text --format lines -o index");
  }

  // Each line has words of one topic, which begin with its letter.
  void build_topics(int lines) {
    std::mt19937 random;
    std::string text;
    for (int line = 0; line < lines; ++line) {
      const char topic = static_cast<char>('p' + random() % 4);
      for (int i = 0; i < 12; ++i) text += topic + std::to_string(random() % 8) + ' ';
      text += '\n';
    }
    build(text);
  }

  Outcome train(const std::string& arguments) const {
    return shell(folder_, "gpuidx train " + arguments + " index --device cpu");
  }

  void expect_failure(const std::string& arguments, const std::string& message) const {
    const Outcome outcome = train(arguments + " -o failed");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, ContainsRegex(message));
    EXPECT_EQ(output_of(folder_, "find . -name 'failed*'"), "");
  }

  // Leaves the checkpoint of `train cbow -o vectors.bin --threads 1`.
  void interrupt(int steps) const {
    Word2vecOptions options(Architecture::kCbow);
    options.training.output = folder_.path("vectors.bin");
    options.training.resources = {Device::kCpu, 1};
    options.training.checkpoint_seconds = 0;
    TrainingObserver observer;
    observer.progress = [&](const TrainingProgress&) {
      if (--steps == 0) throw std::logic_error("interrupted");
    };
    EXPECT_THROW(train_word2vec(Snapshot(folder_.path("index")), options, observer),
                 std::logic_error);
  }

  std::string file(const std::string& name) const { return read_file(folder_.path(name)); }

  Scratch folder_;
};

TEST_F(Word2vec, LearnsTopicsOnAnyNumberOfThreads) {
  build_topics(4000);
  for (const std::string model : {"skipgram", "cbow"}) {
    for (const std::string threads : {"1", "2", "16"}) {
      const Outcome outcome =
          train(model + " -o v.txt --dim 19 --sample 0.01 --threads " + threads);
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_THAT(outcome.err, ContainsRegex("epoch 5 of 5, loss 0\\.[1-4].* M words/s, 0:00 left\n"
                                             "Trained 32 vectors of dimension 19 .* on the CPU"));
      WordVectors vectors = read_vectors(folder_.path("v.txt"));
      vectors.normalize(1);
      for (WordId id = 0; id < vectors.size(); ++id) {
        const std::vector word{std::string(vectors.words()[id])};
        const std::vector<Neighbour> nearest = find_neighbours(vectors, word, {}, 8);
        for (int i = 0; i < 7; ++i) ASSERT_EQ(vectors.words()[nearest[i].word][0], word[0][0]);
        ASSERT_GT(nearest[6].cosine, nearest[7].cosine + 0.3) << model << threads;
      }
    }
  }
}

TEST_F(Word2vec, OneThreadAndOneSeedGiveTheSameBytes) {
  build_topics(500);
  const std::string command = "skipgram --threads 1 -o - --seed ";
  const std::string first = train(command + "3").out;
  EXPECT_TRUE(first.starts_with("32 100\n"));
  EXPECT_TRUE(train(command + "3").out == first);
  EXPECT_TRUE(train(command + "4").out != first);
}

TEST_F(Word2vec, ResumesToTheSameBytes) {
  build_topics(4000);
  ASSERT_EQ(train("cbow -o whole.bin --threads 1").status, 0);
  // An epoch is two steps: so within one, at the end of one, and at the end of all.
  for (const int steps : {3, 4, 10}) {
    interrupt(steps);
    const Outcome outcome = train("cbow -o vectors.bin --threads 1");
    EXPECT_THAT(outcome.err, HasSubstr("Resuming from vectors.bin.checkpoint"));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("epoch 1 ")));
    EXPECT_TRUE(file("vectors.bin") == file("whole.bin")) << steps;
    EXPECT_EQ(output_of(folder_, "rm vectors.bin; find . -name 'vectors*'"), "");
  }
}

TEST_F(Word2vec, ResumesAfterAKill) {
  build_topics(500);
  // Nothing reads the pipe, so the first run cannot end before it is killed.
  const std::string command =
      "gpuidx train skipgram index --threads 1 --dim 1000 --checkpoint saved --checkpoint-every 0 ";
  output_of(folder_, "mkfifo pipe; exec 3<>pipe; " + command + "-o pipe & " +
                         "while [ ! -e saved ] && kill -0 $!; do sleep 0.01; done; kill -9 $!; " +
                         "wait $!; [ $? = 137 ]");
  EXPECT_THAT(shell(folder_, command + "-o resumed").err, HasSubstr("Resuming from saved"));
  output_of(folder_, command + "-o whole && cmp resumed whole");
}

TEST_F(Word2vec, KeepsACheckpointThatItCannotUse) {
  build_topics(500);
  interrupt(1);
  const std::string saved = file("vectors.bin.checkpoint");
  const auto expect_refusal = [&](const std::string& bytes, const std::string& arguments,
                                  const std::string& cause) {
    folder_.write("vectors.bin.checkpoint", bytes);
    const Outcome outcome = train(arguments + " -o vectors.bin");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
    EXPECT_TRUE(file("vectors.bin.checkpoint") == bytes);
  };
  const auto flipped = [&](std::size_t at) {
    return std::string(saved).replace(at, 1, 1, static_cast<char>(saved[at] ^ 2));
  };
  for (const std::string change : {"--lr 0.1", "--window 4", "--negative 4", "--sample 0",
                                   "--dim 99", "--seed 2", "--epochs 4", "--max-size 9"}) {
    expect_refusal(saved, "cbow " + change, "other input or settings");
  }
  expect_refusal(saved, "skipgram --lr 0.05", "other input or settings");
  expect_refusal(flipped(0), "cbow", "is not a checkpoint");
  expect_refusal(flipped(8), "cbow", "has format 0");
  for (const std::size_t at : {std::size_t{24}, saved.size() / 2, saved.size() - 1}) {
    expect_refusal(flipped(at), "cbow", "is damaged");
    expect_refusal(saved.substr(0, at), "cbow", "is damaged");
  }
  output_of(folder_,
            "tac text | gpuidx build - --format lines -o other; rm -r index; mv other index");
  expect_refusal(saved, "cbow", "other input or settings");
}

TEST_F(Word2vec, TrainsOnAllOfALongLine) {
  std::string line;
  for (int i = 0; i < 20'000; ++i) line += 'w' + std::to_string(i) + ' ';
  build(line);
  // A row changes only when its word is in a window, and at the lower rate not even then.
  const std::string command = "skipgram --min-count 1 --dim 8 --epochs 2 --threads 1 --lr ";
  ASSERT_EQ(train(command + "0.1 -o trained.bin").status, 0);
  ASSERT_EQ(train(command + "1e-20 -o untrained.bin").status, 0);
  const WordVectors trained = read_vectors(folder_.path("trained.bin"));
  const WordVectors untrained = read_vectors(folder_.path("untrained.bin"));
  ASSERT_EQ(trained.size(), 20'000);
  for (WordId word = 0; word < trained.size(); ++word) {
    ASSERT_FALSE(std::ranges::equal(trained.row(word), untrained.row(word))) << word;
  }
}

TEST_F(Word2vec, DivergenceIsAnError) {
  build_topics(500);
  for (const std::string model : {"skipgram", "cbow"}) {
    for (const std::string rate : {"5", "1e30"}) {
      expect_failure(model + " --sample 0 --checkpoint-every 0 --lr " + rate, "diverged.*--lr");
    }
  }
}

TEST_F(Word2vec, NoPairsIsAnError) {
  build("lone\nlone\nlone\nword\nlone\nlone rare\n");
  expect_failure("skipgram", "no pairs.*no line has two words");
  expect_failure("cbow --min-count 9", "no pairs.*--min-count");
  std::string text = "lone lone\n";
  for (int i = 0; i < 10'000; ++i) text += "lone\n";
  build(text);
  expect_failure("skipgram", "no pairs.*--sample 0");
}

TEST_F(Word2vec, AModelThatDoesNotFitIsRefusedWithWhatWould) {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += 'w' + std::to_string(i) + ' ';
  build(text);
  const std::string command = "cbow -o v.bin --min-count 1 --epochs 1 --memory 64M ";
  const Outcome refused = train(command + "--dim 2000");
  EXPECT_EQ(refused.status, 1);
  const auto advice = [&](const std::string& option) {
    return std::stoi(refused.err.substr(refused.err.find(option) + option.size()));
  };
  for (const int excess : {0, 1}) {
    const std::string words = std::to_string(advice("--max-size") + 10 * excess);
    EXPECT_EQ(train(command + "--dim 2000 --max-size " + words).status, excess);
    EXPECT_EQ(train(command + "--dim " + std::to_string(advice("--dim") + excess)).status, excess);
  }
}

TEST_F(Word2vec, WrongOptionsAreUsageErrors) {
  build_topics(50);
  folder_.write("v", "old");
  for (const std::string option : {"--dim 0", "--window 0", "--negative 101", "--epochs 0",
                                   "--lr 0", "--lr nan", "--sample -1", "--checkpoint-every -1"}) {
    const Outcome outcome = train("skipgram -o v " + option);
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_THAT(outcome.err, HasSubstr(option.substr(0, option.find(' '))));
  }
  EXPECT_EQ(file("v"), "old");
  EXPECT_EQ(shell(folder_, "gpuidx train").status, 2);
}

}  // namespace
}  // namespace gpuidx::test
