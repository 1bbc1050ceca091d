// An index that several ranks build must answer just as one that a single process built.
#include <gmock/gmock.h>

#include <random>
#include <string>

#include "engine/build/chunk_feed.h"
#include "tests/cluster/mpirun.h"
#include "tests/index/model.h"
#include "tests/support/program.h"
#include "tests/support/thread_cluster.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

class ClusterBuild : public testing::Test {
 protected:
  // Files of very different sizes, one of them with no documents.
  ClusterBuild() {
    std::mt19937 random(8);
    char name = 'a';
    for (const std::size_t documents : {2500, 3, 1200, 0, 2000, 400, 1800}) {
      const Texts texts = random_texts(random, documents, 200);
      folder_.write(std::string("crawl/") + name++ + ".jsonl", as_jsonl(texts));
      texts_.insert(texts_.end(), texts.begin(), texts.end());
    }
  }

  std::string answers(const std::string& index) const {
    return output_of(folder_, "set -e; i=" + index + R"sh(
      gpuidx stats $i --json | grep -oE '"(documents|tokens|terms|complete)": [a-z0-9]+'
      gpuidx freq $i w0 the 'w0 w1' 'the w0 w0' absent
      gpuidx top $i --ngram 2
      gpuidx search $i 'w3 w77 "w0 w1"' -k 50 --snippets
      gpuidx export $i --format ciff | cksum)sh");
  }

  void expect_same_as_one_process(const std::string& index) const {
    expect_holds(folder_.path(index), texts_);
    output_of(folder_, "gpuidx build crawl -o single");
    EXPECT_EQ(answers(index), answers("single"));
  }

  Scratch folder_;
  Texts texts_;
};

TEST_F(ClusterBuild, KeepsWhatAClassifierAccepts) {
  folder_.write("labelled", "yes w0 w2 w4\nno w1 w3 w5\n");
  output_of(folder_, "gpuidx train maxent labelled --format doccat -o model");
  const std::string build = "build crawl --keep-if model:yes --json -o ";
  const std::string skipped = " | grep -E -o '\"other_label\": [0-9]+'";
  EXPECT_EQ(output_of(folder_, mpirun(2) + build + "index" + skipped),
            output_of(folder_, "gpuidx " + build + "single" + skipped));
  EXPECT_EQ(answers("index"), answers("single"));
}

TEST_F(ClusterBuild, AnswersAsOneProcessDoes) {
  for (const unsigned ranks : {1, 2, 4}) {
    SCOPED_TRACE(ranks);
    const std::string index = "index" + std::to_string(ranks);
    const std::string rounds = ranks == 4 ? " --commit-every 0" : "";
    const std::string summary =
        output_of(folder_, mpirun(ranks) + "build crawl --json -o " + index + rounds);
    EXPECT_THAT(summary, HasSubstr("\"ranks\": " + std::to_string(ranks)));
    EXPECT_EQ(std::ranges::count(summary, '\n'), 1);
    expect_same_as_one_process(index);
  }
}

// Nobody writes to the pipe, so the job is still running when it is killed.
TEST_F(ClusterBuild, ResumesWithOtherRanksAfterOneIsKilled) {
  output_of(folder_, "mkfifo pipe");
  const auto kill_after = [&](unsigned ranks, const std::string& victim, unsigned commit) {
    const Outcome outcome = shell(
        folder_, mpirun(ranks) + "build crawl pipe -o index --commit-every 0 --threads 1 &\n" +
                     "until grep -qsE 'commit 0*[" + std::to_string(commit) +
                     "-9],' index/GPUIDX && pkill -KILL -P $! " + victim + " gpuidx-mpi\n" +
                     "do kill -0 $! || exit 0; sleep 0.01; done; wait $!");
    EXPECT_NE(outcome.status, 0) << outcome.err;
    const Snapshot index(folder_.path("index"));
    EXPECT_FALSE(index.complete());
    EXPECT_GT(index.commit().size.documents, 0);
  };
  kill_after(2, "--newest", 1);
  kill_after(4, "--oldest", 2);
  output_of(folder_, mpirun(3) + "build crawl -o index");
  expect_same_as_one_process("index");
}

TEST_F(ClusterBuild, AppendsAndTakesStandardInputAndAccountsForDamage) {
  output_of(folder_, "gpuidx build crawl/a.jsonl crawl/b.jsonl -o index");
  folder_.write("cut.jsonl", "{\"text\": \"kept\"}\n{\"text\": \"lo");
  const Outcome outcome =
      shell(folder_, "echo piped | " + mpirun(3) + "build crawl cut.jsonl - -o index");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("already had 2 files"));
  EXPECT_THAT(outcome.err, HasSubstr("cut.jsonl: "));
  texts_.insert(texts_.end(), {"kept", "piped"});
  expect_holds(folder_.path("index"), texts_);
}

// The larger file goes to the first rank, so the second meets the changed one.
TEST_F(ClusterBuild, ARefusalOnAnyRankLeavesTheIndexComplete) {
  output_of(folder_, "echo before > small.txt; gpuidx build small.txt -o index");
  const Outcome outcome = shell(folder_, "echo rewritten > small.txt; " + mpirun(2) +
                                             "build small.txt crawl/a.jsonl -o index");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("gpuidx: small.txt"));
  expect_holds(folder_.path("index"), {"before"});
}

// Between the plan and the reading, the second rank's file becomes another or none, as if that rank
// had a disk of its own.
TEST_F(ClusterBuild, RefusesAnInputThatARankSeesOtherwise) {
  for (const std::string change : {"truncate -s 900", "rm"}) {
    const std::string small = folder_.write("small.jsonl", as_jsonl(Texts(100, "some words")));
    InputPlan plan;
    {
      IndexWriter writer(folder_.path("index"));
      plan = InputPlan::make(writer, list_inputs({&small, 1}, ""), {}, "");
    }
    output_of(folder_, change + " small.jsonl");
    run_on_ranks(2, [&](Cluster& cluster) {
      if (cluster.is_first()) return;
      BuildOptions options;
      options.resources.cluster = &cluster;
      const MemoryPlan memory = MemoryPlan::make(1 << 30, 1, 1, false);
      ChunkFeed feed(plan, options, memory, false);
      feed.begin_round(plan.to_read, ChunkFeed::Clock::time_point::max());
      Chunk chunk;
      EXPECT_THAT([&] { feed.next(chunk); },
                  testing::ThrowsMessage<FileError>(HasSubstr("small.jsonl: on rank 1 it ")));
    });
  }
}

TEST_F(ClusterBuild, RefusesToDeduplicate) {
  EXPECT_EQ(shell(folder_, mpirun(2) + "build crawl -o index --dedup").status, 2);
  const Outcome outcome = shell(folder_, "gpuidx build crawl/b.jsonl -o index --dedup && " +
                                             mpirun(2) + "build crawl -o index");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("add to it without MPI"));
}

}  // namespace
}  // namespace gpuidx::test
