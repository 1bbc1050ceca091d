// `gpuidx cooccur` and `gpuidx train glove`, as a user runs them.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/cooccurrence/reference.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

class Program : public testing::Test {
 protected:
  void index(const std::string& text, const std::string& options = "") {
    scratch_.write("text.txt", text);
    run("rm -rf index; gpuidx build text.txt -o index " + options);
  }

  std::string run(const std::string& line) { return output_of(scratch_, line); }
  std::string file(const std::string& name) { return read_file(scratch_.path(name)); }

  // The line must fail so, and must not write `out`.
  std::string expect_failure(const std::string& line, int status, const std::string& cause) {
    const Outcome outcome = shell(scratch_, line + " -o out");
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
    EXPECT_EQ(run("echo out*"), "out*\n") << line;
    return outcome.err;
  }

  // In kibibytes.
  int peak_memory(const std::string& line) {
    return std::stoi(run("/usr/bin/time -f %M -o peak " + line + " && cat peak"));
  }

  Scratch scratch_;
};

using Cooccur = Program;
using Glove = Program;

TEST_F(Cooccur, GivesNoPlaceToWordsThatAreLeftOut) {
  index("p the q x " + std::string(300, 'z') + " p\nq p\n");
  const std::string command = "gpuidx cooccur index -o - --format tsv --min-count 2 --window 2";
  EXPECT_EQ(run(command + " --vocab-out words"), "p\tp\t1\np\tq\t3\nq\tp\t3\n");
  EXPECT_EQ(file("words"), "p 3\nq 2\n");
  EXPECT_THAT(run("gpuidx cooccur index -o pairs --min-count 2 --window 2 --json"),
              HasSubstr(R"({"words": 2, "pairs": 3, )"));
  EXPECT_EQ(run(command + " --weight flat"), "p\tp\t2\np\tq\t3\nq\tp\t3\n");
  EXPECT_EQ(run(command + " --boundary document"), "p\tp\t2\np\tq\t4\nq\tp\t4\nq\tq\t1\n");
  EXPECT_EQ(run(command + " --max-size 1"), "p\tp\t2\n");
  EXPECT_THAT(run("gpuidx cooccur index -o - --format tsv --min-count 1 --with-stopwords"),
              HasSubstr("the\tp\t1.3333333333333333\n"));
}

TEST_F(Cooccur, NeverReachesAcrossDocuments) {
  index("p q\nr s\n", "--format lines");
  EXPECT_EQ(run("gpuidx cooccur index -o - --format tsv --min-count 1 --boundary document"),
            "p\tq\t1\nq\tp\t1\nr\ts\t1\ns\tr\t1\n");
}

TEST_F(Cooccur, CountsAllOfALongLineInAWideWindow) {
  reference::Lines lines = reference::zipf_lines(1, 1, 0, 1);
  for (int i = 1; i < 20'000; ++i) lines[0].push_back("w" + std::to_string(i / 100));
  index(reference::as_text(lines));
  const auto found =
      reference::parse_tsv(run("gpuidx cooccur index -o - --format tsv --window 40"));
  EXPECT_LT(reference::difference(found, reference::count_pairs(lines, 5, 40, true)), 1e-10);
}

TEST_F(Cooccur, ShufflesTheSameRecords) {
  const reference::Lines lines = reference::zipf_lines(200, 50, 8, 3);
  index(reference::as_text(lines));
  const std::string command = "gpuidx cooccur index -o - --vocab-out words";
  const std::string records = run(command + " --shuffle");
  EXPECT_LT(reference::difference(reference::parse_records(records, file("words")),
                                  reference::count_pairs(lines, 5, 15, true)),
            1e-12);
  EXPECT_NE(records, run(command));
  EXPECT_NE(records, run(command + " --shuffle --seed 2"));
}

TEST_F(Cooccur, WritesScipysArrays) {
  index("p q p\nlonely\n");
  run("gpuidx cooccur index -o m.npz --format npz --min-count 1");
  const auto array = [&](const std::string& name, const std::string& od_type) {
    const std::string member = "unzip -p m.npz " + name + ".npy";
    return run(member + " | head -c 128 | tail -c 118 | tr -d \"' \\n\"; " + member +
               " | od -An -j 128 -t " + od_type + " | xargs");
  };
  EXPECT_EQ(array("format", "c"), "{descr:|S3,fortran_order:False,shape:(),}c s r\n");
  EXPECT_EQ(array("shape", "d8"), "{descr:<i8,fortran_order:False,shape:(2,),}3 3\n");
  EXPECT_EQ(array("indptr", "d8"), "{descr:<i8,fortran_order:False,shape:(4,),}0 2 2 3\n");
  EXPECT_EQ(array("indices", "d4"), "{descr:<i4,fortran_order:False,shape:(3,),}0 2 0\n");
  EXPECT_EQ(array("data", "f8"), "{descr:<f8,fortran_order:False,shape:(3,),}1 2 2\n");
}

TEST_F(Cooccur, KeepsToItsMemoryWithTheSameBytesAndFewFiles) {
  index(reference::as_text(reference::zipf_lines(3000, 2000, 15, 4)));
  for (const std::string format : {"glove --shuffle", "npz"}) {
    const std::string command = "gpuidx cooccur index --window 2 --format " + format;
    run(command + " -o roomy --threads 1");
    EXPECT_LE(peak_memory("prlimit --nofile=32 " + command + " -o tight --threads 5 --memory 64M"),
              64 << 10);
    EXPECT_EQ(run("cmp roomy tight && ls"), "index\npeak\nroomy\ntext.txt\ntight\n");
  }
}

TEST_F(Cooccur, LeavesOutTheWordThatGloveForbids) {
  index("p <unk> q\n", "--tokenizer whitespace");
  const Outcome outcome = shell(scratch_, "gpuidx cooccur index -o m --vocab-out - --min-count 1");
  EXPECT_EQ(outcome.out, "p 1\nq 1\n");
  EXPECT_THAT(outcome.err, HasSubstr("left out <unk>"));
}

TEST_F(Cooccur, RefusesWhatItCannotDo) {
  index("p\nq\np\n");
  expect_failure("gpuidx cooccur index --vocab-out out.words", 1, "the vocabulary is empty");
  expect_failure("gpuidx cooccur index --min-count 1", 1, "no pairs");
  expect_failure("gpuidx train glove index --min-count 1", 1, "no pairs");
  expect_failure("gpuidx cooccur index --window 0", 2, "--window");
  expect_failure("gpuidx cooccur index --shuffle --format npz", 2, "--shuffle");
  expect_failure("gpuidx cooccur index --vocab-out ./out", 2, "different files");
  expect_failure("gpuidx cooccur index --temp-dir nowhere", 1, "nowhere");
  index("p q\n", "--counts-only");
  expect_failure("gpuidx cooccur index --min-count 1", 1, "--counts-only");
}

TEST_F(Cooccur, NamesTheVocabularyThatWouldFit) {
  run("seq 400000 | paste -d ' ' - - >text.txt && gpuidx build text.txt -o index");
  for (const std::string command : {"cooccur", "train glove --epochs 1"}) {
    const std::string line = "gpuidx " + command + " index --min-count 1 --memory 64M ";
    const std::string message = expect_failure(line, 1, "--max-size ");
    const std::size_t advice = message.find("--max-size ");
    const int size = std::stoi(message.substr(advice + 11));
    EXPECT_LE(peak_memory(line + "-o fits --max-size " + std::to_string(size)), 64 << 10);
  }
}

TEST_F(Glove, GivesTheSameBytesFromAnySourceThreadsOrMemory) {
  index(reference::as_text(reference::zipf_lines(600, 400, 14, 5)));
  run("gpuidx cooccur index -o pairs --vocab-out words --shuffle --min-count 2 --window 9");
  const std::string options = " --dim 9 --epochs 2 --device cpu -o -";
  const std::string from_index = "gpuidx train glove index --min-count 2 --window 9" + options;
  const std::string vectors = run(from_index + " --threads 1");
  EXPECT_TRUE(vectors == run(from_index + " --threads 3 --memory 64M"));
  EXPECT_TRUE(vectors == run("gpuidx train glove - --vocab words <pairs" + options));
  EXPECT_FALSE(vectors == run(from_index + " --seed 2"));
  EXPECT_THAT(run("gpuidx train glove pairs --vocab words --max-size 3" + options),
              testing::StartsWith("3 9\nw0 "));
}

TEST_F(Glove, ResumesAfterAKill) {
  index(reference::as_text(reference::zipf_lines(300, 400, 13, 6)));
  const std::string command =
      "gpuidx train glove index --min-count 1 --dim 8 --epochs 40 --device cpu";
  run(command + " -o whole");
  run(command +
      " -o resumed --checkpoint-every 0 &\n"
      "until [ -e resumed.checkpoint ] || ! kill -0 $!; do sleep 0.01; done; kill -9 $!; ! wait "
      "$!");
  EXPECT_THAT(shell(scratch_, command + " -o resumed --x-max 50").err, HasSubstr("checkpoint"));
  EXPECT_THAT(shell(scratch_, command + " -o resumed").err, HasSubstr("Resuming"));
  EXPECT_TRUE(file("resumed") == file("whole"));
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("resumed.checkpoint")));
}

TEST_F(Glove, WritesNothingWhenItDiverges) {
  index(reference::as_text(reference::two_topic_lines(300, 6)));
  for (const std::string options : {"--lr 1e30", "--lr 1000", "--lr 20", "--lr 1e4 --epochs 1"}) {
    expect_failure("gpuidx train glove index --checkpoint-every 0 " + options, 1, "diverged");
  }
}

TEST_F(Glove, ReadsVocabulariesAsPeopleSaveThem) {
  index("caf\u00e9 q r q caf\u00e9 q\n");
  run("gpuidx cooccur index -o pairs --vocab-out words --min-count 1");
  const std::string command = " | gpuidx train glove pairs --vocab - -o - --dim 2";
  const std::string vectors = run("cat words" + command);
  for (const std::string saved :
       {"sed 's/$/\\r/' words", "tr '\\n ' '\\r\\t' <words", "head -c -1 words", "gzip <words",
        "iconv -f UTF-8 -t UTF-16 words", "sed '1s/^/\\xEF\\xBB\\xBF/; s/$/ \\n/' words"}) {
    EXPECT_EQ(run(saved + command), vectors) << saved;
  }
}

TEST_F(Glove, NoCommandWritesOverWhatItReads) {
  index("p q r q p q\n");
  run("gpuidx cooccur index -o pairs --vocab-out words --min-count 1 && ln -s index link");
  const std::string fingerprint = "cksum pairs words index/*";
  const std::string before = run(fingerprint);
  for (const std::string line :
       {"train glove pairs --vocab words -o pairs", "train glove pairs --vocab words -o words",
        "train glove index -o index/CURRENT", "train cbow index -o link/CURRENT",
        "cooccur link -o index/CURRENT", "cooccur index -o out --vocab-out index/CURRENT",
        "freq index --from words -o words", "freq index --from - -o words < words",
        "freq index p -o index/CURRENT", "search index --topics words -o ./words",
        "search index p -o index/CURRENT", "compare index index --from words -o words",
        "compare index link -o index/CURRENT", "vocab index/ -o index/CURRENT",
        "export index -o index/CURRENT", "report index -o index/CURRENT"}) {
    const Outcome outcome = shell(scratch_, "gpuidx " + line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr("is also an input")) << line;
  }
  EXPECT_EQ(run(fingerprint), before);
  run("gpuidx vocab index -o index.txt && gpuidx vocab index -o index.txt");
}

TEST_F(Glove, RefusesFilesThatAreWrong) {
  index("p q r q p q\n");
  run("gpuidx cooccur index -o pairs --vocab-out words --min-count 1");
  const std::string with_words = " | gpuidx train glove pairs --vocab -";
  expect_failure("head -2 words" + with_words, 1, "has word 3, but the vocabulary's are 1 to 2");
  expect_failure("cat words words" + with_words, 1, "line 4: the word 'q' is listed twice");
  expect_failure("gpuidx vocab index" + with_words, 1, "line 1: expected a word and its count");
  expect_failure("gpuidx vocab index --format word2vec" + with_words, 1, "word2vec");
  expect_failure("printf 'caf\\xE9 1'" + with_words, 1, "not valid UTF-8");
  expect_failure("true" + with_words, 1, "no words");
  const std::string with_pairs = " | gpuidx train glove - --vocab words";
  expect_failure("head -c 20 pairs" + with_pairs, 1, "record 2 is cut short");
  expect_failure("(head -c 14 pairs; printf '\\xF8\\x7F')" + with_pairs, 1, "has the value nan");
  expect_failure("true" + with_pairs, 1, "no pairs");
  expect_failure("gpuidx train glove index --alpha 2", 2, "--alpha");
  expect_failure("gpuidx train glove pairs --vocab words --lr 0", 2, "--lr");
  expect_failure("gpuidx train glove pairs", 2, "needs --vocab");
  expect_failure("gpuidx train glove index --vocab words", 2, "an index has its own");
  expect_failure("gpuidx train glove pairs --vocab words --window 3", 2, "only --max-size");
}

}  // namespace
}  // namespace gpuidx::test
