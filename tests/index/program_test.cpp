// The command line's contract: columns, layouts, messages and exit statuses.
#include "tests/support/program.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/index/model.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Program : public testing::Test {
 protected:
  std::string out(const std::string& line) { return output_of(folder_, line); }

  void expect_exit(const std::string& line, int status, const std::string& message) {
    const Outcome outcome = shell(folder_, line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << line;
  }

  void build_pets(const std::string& flags = "") {
    folder_.write("pets.jsonl", R"({"id": "1", "text": "The cat saw the Café.\n\nCats don’t run"})"
                                "\n"
                                R"({"id": "2", "text": "A cat, a dog\r\nand index你好index"})"
                                "\n"
                                R"({"id": "3", "text": "----"})"
                                "\n"
                                R"({"id": "4", "text": ""})");
    out("gpuidx build pets.jsonl -o pets " + flags);
  }

  Scratch folder_;
};

TEST_F(Program, FreqGivesARowAQuery) {
  build_pets();
  EXPECT_EQ(out("gpuidx freq pets CAT the $'cafe\\xcc\\x81' unicorn '!!' '[cat,dog]' $'a\\tcat'"),
            "CAT\t2\t2\nthe\t2\t1\ncafe\u0301\t1\t1\nunicorn\t0\t0\n!!\t0\t0\n[cat,dog]\t0\t0\n"
            "a cat\t1\t1\n");
  EXPECT_EQ(out("gpuidx freq pets 你好 好你 'dog and' 'run a'"),
            "你好\t1\t1\n好你\t0\t0\ndog and\t1\t1\nrun a\t0\t0\n");
  EXPECT_EQ(out("printf '\\xef\\xbb\\xbfdog\\r\\ncat' | gpuidx freq pets --from -"),
            "dog\t1\t1\ncat\t2\t2\n");
  EXPECT_EQ(out("printf 'dog\\n\\ncat' | gpuidx freq pets --from - --keep-blank"),
            "dog\t1\t1\n\t0\t0\ncat\t2\t2\n");
  EXPECT_THAT(out("gpuidx freq pets --json '\"dog\\'"),
              HasSubstr(R"({"query": "\"dog\\", "count": 1, "documents": 1)"));
}

TEST_F(Program, ReplacesAUsersFileInTheIndexFolderButNotTheIndexsOwn) {
  build_pets();
  EXPECT_EQ(
      out("set -e; for n in 2 1; do gpuidx vocab pets --max-size $n -o pets/totals-top; done; "
          "cat pets/totals-top"),
      "cat\t2\t2\n");
  for (const std::string own : {"CURRENT", "GPUIDX", "MANIFEST-*", "*.sst"}) {
    expect_exit("set -- pets/" + own + "; gpuidx vocab pets -o $1", 2, "would be lost");
  }
}

TEST_F(Program, ACommitKeepsAUsersFilesAndRemovesItsOwnLeftovers) {
  build_pets();
  const std::string users = "build.log my-totals-1 notes.dbtmp totals-1.tsv";
  out("cd pets; touch " + users + " 000001.dbtmp OPTIONS-000002.dbtmp; mkdir totals-1");
  out("echo more | gpuidx build - -o pets");
  EXPECT_EQ(out("ls pets | grep -E 'log|tmp|totals' | xargs"), users + '\n');
}

TEST_F(Program, TopAndVocabGoByCountThenBytes) {
  build_pets();
  EXPECT_EQ(out("gpuidx top pets -n 3"), "cat\t2\t2\nindex\t2\t1\ncafé\t1\t1\n");
  EXPECT_EQ(out("gpuidx top pets -n 2 --with-stopwords"), "a\t2\t1\ncat\t2\t2\n");
  EXPECT_EQ(out("gpuidx top pets --prefix CAT"), "cat\t2\t2\ncats\t1\t1\n");
  EXPECT_EQ(out("gpuidx vocab pets --min-docs 2"), "cat\t2\t2\n");
  EXPECT_EQ(out("gpuidx vocab pets --min-count 2 --format glove"), "cat 2\nindex 2\n");
  EXPECT_EQ(out("gpuidx vocab pets --max-size 1 --format word2vec -o v && cat v"),
            "</s> 4\ncat 2\n");
  EXPECT_EQ(out("gpuidx vocab pets --min-count 9 --json"), "[]\n");
}

TEST_F(Program, LayoutsLeaveOutWhatTheirReadersCannotTake) {
  folder_.write("a.txt", "<unk> </s> ok " + std::string(99, 'x') + "\n");
  out("gpuidx build a.txt -o a --tokenizer whitespace");
  EXPECT_EQ(out("gpuidx vocab a --format word2vec"), "</s> 2\n<unk> 1\nok 1\n");
  expect_exit("gpuidx vocab a --format word2vec", 0, "over 98 bytes");
  EXPECT_EQ(out("gpuidx vocab a --format glove --max-size 2"), "</s> 1\nok 1\n");
}

TEST_F(Program, StatsAddUp) {
  build_pets();
  EXPECT_THAT(out("gpuidx stats pets"),
              StartsWith("documents\t3\ntokens\t17\nterms\t13\ncomplete\ttrue\n"));
  EXPECT_THAT(out("gpuidx stats pets --json"),
              HasSubstr(R"("read": 4, "indexed": 3, "skipped": {"empty": 1})"));
  EXPECT_EQ(out("gpuidx stats pets --inputs"),
            folder_.path("pets.jsonl") + "\tfinished\t4\t3\t0\tempty=1\n");
}

TEST_F(Program, ExportAndTokenizeUseTheIndexsAnalyzer) {
  folder_.write("stop.txt", "# Pets\r\nDogs | plural\r\nthe\r\n");
  build_pets("--stem english --stopwords stop.txt");
  EXPECT_EQ(out("gpuidx export pets --format tokens"),
            "the cat saw the café\ncat don't run\na cat a dog\nand index 你 好 index\n");
  EXPECT_EQ(out("printf 'Pets DOGS\\r\\n\\r\\nplurals\\rthe' | gpuidx tokenize --index pets"),
            "pet dogs\n\nplural\nthe\n");
  EXPECT_EQ(out("echo 'Ab, c' | gpuidx tokenize --keep-case --tokenizer whitespace"), "Ab, c\n");
  EXPECT_EQ(out("printf 'A b\\n\\nc' | gpuidx tokenize --json; gpuidx tokenize --json < /dev/null"),
            "[\n[\"a\", \"b\"],\n[],\n[\"c\"]\n]\n[]\n");
}

TEST_F(Program, AnOverlongTokenLeavesAGapInAKeptDocument) {
  folder_.write("a.txt", "left " + std::string(40'000, 'x') + " right");
  expect_exit("gpuidx build a.txt -o a", 0, "Dropped 1 token");
  EXPECT_EQ(out("gpuidx freq a left 'left right'"), "left\t1\t1\nleft right\t0\t0\n");
}

TEST_F(Program, StandardInputAppendsAndListsNameFiles) {
  out("for i in 1 2; do echo hello | gpuidx build - --format lines -o a; done");
  out("echo hello > b.txt; printf 'b.txt\\r\\n\\r\\n' | gzip > list.gz; gpuidx build --files-from "
      "list.gz -o a");
  EXPECT_EQ(out("gpuidx freq a hello"), "hello\t3\t3\n");
}

TEST_F(Program, DamageIsNamedAndExits3OrFails) {
  folder_.write("a.jsonl", "{\"text\": \"one\"}\n{oops\n{\"text\": \"two\"}\n");
  expect_exit("gpuidx build a.jsonl -o skip", 3, "a.jsonl: line 2");
  EXPECT_EQ(out("gpuidx vocab skip"), "one\t1\t1\ntwo\t1\t1\n");
  EXPECT_THAT(out("gpuidx stats skip"), HasSubstr("a.jsonl: line 2"));
  expect_exit("gpuidx build a.jsonl -o fail --on-error fail", 1, "a.jsonl: line 2");
  EXPECT_THAT(out("gpuidx stats fail --json"), HasSubstr(R"("complete": false)"));
  expect_exit("gpuidx top fail", 0, "incomplete");
}

TEST_F(Program, ABuildThatDiedBeforeCommittingIsStillOwed) {
  out("echo one > a.txt; echo three > c.txt; gpuidx build a.txt -o a; gpuidx build c.txt -o c");
  folder_.write("b.jsonl", "{\"text\": \"two\"}\n{oops\n");
  expect_exit("gpuidx build b.jsonl -o a --on-error fail", 1, "b.jsonl");
  expect_exit("gpuidx merge c -o a", 1, "interrupted");
  expect_exit("gpuidx build c.txt -o a", 0, "did not finish 1 file, such as b.jsonl");
  expect_exit("gpuidx top a", 0, "incomplete");
  expect_exit("gpuidx build b.jsonl -o a", 3, "b.jsonl");
  expect_exit("gpuidx build b.jsonl -o a --on-error fail", 1, "b.jsonl");
  expect_holds(folder_.path("a"), {"one", "two", "three"});
}

TEST_F(Program, MergeInterleavesShardsAndNothingElse) {
  out("mkdir d; for i in 0 1 2 3; do echo w$i > d/$i.txt; done; echo x > x.txt;"
      "gpuidx build x.txt -o x; for i in 0 1; do gpuidx build d --shard $i/2 -o s$i; done");
  EXPECT_EQ(out("gpuidx merge x s1 s0 -o m && gpuidx export m"), "x\nw0\nw1\nw2\nw3\n");
  EXPECT_EQ(out("gpuidx merge s1 x -o n --json && gpuidx export n"),
            "{\"documents\": 3, \"tokens\": 3}\nw1\nw3\nx\n");
}

TEST_F(Program, FailsWithoutWritingOrHarmingAnything) {
  folder_.write("keys.jsonl", R"({"title": "x", "body": "y"})");
  folder_.write("a.txt", "text");
  folder_.write("mine/notes", "precious");
  expect_exit("gpuidx build missing.txt -o a", 1, "missing.txt");
  expect_exit("gpuidx build keys.jsonl -o a", 1, "body");
  expect_exit("gpuidx build - -o a", 1, "the input is empty");
  expect_exit("CUDA_VISIBLE_DEVICES= gpuidx build a.txt -o a --device cuda", 1, "--device cuda");
  expect_exit("gpuidx build a.txt -o mine", 1, "not a gpuidx index");
  expect_exit("gpuidx build a.txt -o mine/notes", 1, "not a gpuidx index");
  expect_exit("gpuidx top mine", 1, "not a gpuidx index");
  expect_exit("gpuidx top a", 1, "no such index");
  EXPECT_EQ(out("ls . mine; cat mine/notes"),
            ".:\na.txt\nkeys.jsonl\nmine\n\nmine:\nnotes\nprecious");
}

TEST_F(Program, WrongUsageExits2) {
  folder_.write("a.txt", "text");
  expect_exit("gpuidx", 2, "name a command");
  expect_exit("gpuidx frobnicate", 2, "frobnicate");
  expect_exit("gpuidx build a.txt", 2, "--output");
  expect_exit("gpuidx build a.txt -o a --stem klingon", 2, "porter");
  expect_exit("gpuidx build a.txt -o a --memory lots", 2, "--memory");
  expect_exit("gpuidx build a.txt -o a --shard 2/2", 2, "--shard");
  expect_exit("gpuidx build a.txt -o a --shard 0/2 --dedup", 2, "--dedup");
  expect_exit("gpuidx top a -n -1", 2, "-n");
  EXPECT_EQ(out("ls"), "a.txt\n");
  EXPECT_THAT(out("gpuidx vocab --help"), HasSubstr("Example:"));
}

TEST_F(Program, OutputIsWholeOrAbsentAndAClosedPipeIsQuiet) {
  out("seq 100000 | gpuidx build - --format lines -o a; echo old > v");
  expect_exit("ulimit -f 100; gpuidx vocab a -o v", 1, "v: cannot write");
  EXPECT_EQ(out("ls; cat v"), "a\nv\nold\n");
  EXPECT_EQ(out("{ gpuidx vocab a | head -1; } 2>&1"), "1\t1\t1\n");
}

TEST_F(Program, ResumesAfterAWriteErrorAndAfterAKill) {
  std::mt19937 random(3);
  const Texts texts = random_texts(random, 8000, 100);
  folder_.write("a.jsonl", as_jsonl(texts));
  expect_exit("ulimit -f 10; gpuidx build a.jsonl -o full", 1, "File too large");
  out("gpuidx build a.jsonl -o full");
  expect_holds(folder_.path("full"), texts);

  // The build gets half of its input, so it is sure to be running when it is killed.
  out("mkfifo pipe; gpuidx build - --format jsonl -o killed --commit-every 0 --threads 1 < pipe &"
      "exec 3> pipe; head -c 1000000 a.jsonl >&3; kill -9 $!; wait $!; true");
  EXPECT_GT(Snapshot(folder_.path("killed")).commit().size.documents, 0);
  expect_exit("gpuidx freq killed the", 0, "incomplete");
  out("gpuidx build - --format jsonl -o killed < a.jsonl");
  expect_holds(folder_.path("killed"), texts);
}

TEST_F(Program, AskingWritesNothing) {
  build_pets();
  const std::string listing = "ls -la --full-time pets | sed 3d";
  const std::string before = out(listing);
  out("chmod -R a-w pets; gpuidx top pets && gpuidx verify pets; status=$?; chmod -R u+w pets; "
      "exit $status");
  EXPECT_EQ(out(listing), before);
}

// The index in format_1/ was written by the first release, and must never be made again.
TEST_F(Program, OpensAndGrowsAnIndexOfFormat1) {
  out("cp -r '" GPUIDX_FROZEN_INDEXES "/format_1' old");
  out("gpuidx verify old");
  EXPECT_EQ(out("gpuidx top old -n 3"), "tide\t10\t10\nturn\t9\t9\nharbour\t2\t2\n");
  EXPECT_EQ(out("gpuidx freq old 'the tide turns' cafés"), "the tide turns\t9\t9\ncafés\t1\t1\n");
  EXPECT_THAT(out("gpuidx export old"),
              testing::EndsWith("a harbour café\nat low tide\nharbour light\n"));
  EXPECT_THAT(out("gpuidx stats old --json"),
              HasSubstr(R"("skipped": {"duplicate": 1, "malformed": 1})"));
  out("printf 'Harbour lights\\nTides\\n' | gpuidx build - --format lines -o old && gpuidx verify "
      "old");
  EXPECT_EQ(out("gpuidx freq old tide harbour"), "tide\t11\t11\nharbour\t2\t2\n");
}

TEST_F(Program, IndexesRealCrawlFiles) {
  if (!std::filesystem::exists(GPUIDX_TEST_DATA)) GTEST_SKIP() << "no " GPUIDX_TEST_DATA;
  const auto documents_in = [&](const std::string& file, int status) {
    expect_exit("rm -rf a; gpuidx build '" GPUIDX_TEST_DATA "/crawl/" + file + "' -o a", status,
                "Indexed");
    return out("gpuidx verify a && gpuidx stats a | sed -n 1p");
  };
  EXPECT_EQ(documents_in("cc-harwell-filter_test_1.wet.gz", 0), "documents\t25\n");
  EXPECT_EQ(documents_in("c4-sample.json.gz", 0), "documents\t1000\n");
  EXPECT_EQ(documents_in("cc-2016-50-sparkwarc.wet.gz", 0), "documents\t68\n");
  EXPECT_EQ(documents_in("cc-harwell-unexpected-eof.wet.gz", 3), "documents\t15\n");
}

}  // namespace
}  // namespace gpuidx::test
