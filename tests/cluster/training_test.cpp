// `cooccur` and `train` under mpirun.
#include <gmock/gmock.h>

#include <random>

#include "tests/cluster/mpirun.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

class MpiTraining : public testing::Test {
 protected:
  // Each line has words of one of four topics, which begin with its letter.
  void SetUp() override {
    std::mt19937 random;
    std::string text;
    for (int line = 0; line < 6000; ++line) {
      const char topic = static_cast<char>('p' + random() % 4);
      for (int i = 0; i < 12; ++i) {
        text += topic + std::to_string(random() % (i % 3 == 0 ? 1200 : 8)) + ' ';
      }
      text += '\n';
    }
    folder_.write("text", text);
    run("gpuidx build text --format lines -o index");
  }

  std::string run(const std::string& line) const { return output_of(folder_, line); }

  // Kills one of four ranks once there is a checkpoint. Nothing reads the pipe, so the job cannot
  // end before.
  void kill_a_rank_of(const std::string& command) const {
    run("mkfifo pipe; exec 3<>pipe; " + mpirun(4) + command + " -o pipe --checkpoint-every 0 &\n" +
        "until [ -e saved ] || ! kill -0 $!; do sleep 0.01; done\n"
        "kill -9 $(pgrep -n -P $!) && ! wait $! && [ -e saved ]");
  }

  Scratch folder_;
};

TEST_F(MpiTraining, CountsTheBytesOfOneProcess) {
  for (const auto& [ranks, format] :
       {std::pair{1, "glove"}, {2, "npz"}, {4, "tsv"}, {4, "glove --shuffle"}}) {
    const std::string command = std::string("cooccur index --min-count 1 --format ") + format;
    run("gpuidx " + command + " -o one --vocab-out words && " + mpirun(ranks) + command +
        " -o many --vocab-out - | cmp - words && cmp one many");
  }
}

TEST_F(MpiTraining, AClosedPipeEndsEveryRank) {
  const std::string count = mpirun(2) + "cooccur index --min-count 1 --format tsv -o pipe";
  EXPECT_EQ(shell(folder_, "mkfifo pipe; head -c 1 pipe & " + count).status, 0);
}

TEST_F(MpiTraining, GloveResumesToTheBytesOfOneProcess) {
  run("gpuidx cooccur index -o pairs --vocab-out words --min-count 1 --window 2");
  const std::string options = " --dim 8 --epochs 20 --checkpoint saved --device cpu";
  const std::string from_file = "train glove pairs --vocab words" + options;
  run("gpuidx " + from_file + " -o one");
  kill_a_rank_of("train glove index --min-count 1 --window 2" + options);
  EXPECT_THAT(shell(folder_, mpirun(2) + from_file + " -o many").err, HasSubstr("Resuming"));
  run("cmp one many && [ ! -e saved ]");
}

TEST_F(MpiTraining, GloveNamesTheRecordThatIsCutShort) {
  run("gpuidx cooccur index -o - --vocab-out words >pairs && truncate -s 16004 pairs");
  const Outcome outcome = shell(folder_, mpirun(2) + "train glove pairs --vocab words -o out");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("record 1001 is cut short"));
  EXPECT_EQ(run("echo out*"), "out*\n");
}

TEST_F(MpiTraining, Word2vecResumesAndLearnsTopics) {
  const std::string command =
      "train skipgram index --dim 16 --sample 0 --min-count 2 --threads 1 --checkpoint saved";
  run("gpuidx " + command + " -o one && " + mpirun(1) + command + " -o - | cmp - one");
  kill_a_rank_of(command);
  EXPECT_THAT(shell(folder_, mpirun(2) + command + " -o many").err, HasSubstr("Resuming"));
  EXPECT_EQ(run("for w in p0 q1 r2 s3; do gpuidx similar many $w | cut -c1 | uniq; done | xargs"),
            "p q r s\n");
}

}  // namespace
}  // namespace gpuidx::test
