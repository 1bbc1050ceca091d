#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

class ClassifierCommands : public testing::Test {
 public:
  ClassifierCommands() {
    folder.write("topics",
                 "pets The cat sat\nmoney Stocks fell\npets a dog barks\nmoney Banks lend\n");
    folder.write("crawl/a.jsonl", R"({"id": "1", "text": "My cat and\nmy dog"}
{"id": "2\t", "text": "the banks fell"}
{"id": "3", "text": "My cat and\nmy dog"}
)");
    folder.write("crawl/b.txt", "Stocks and banks");
    folder.write("crawl/c.html", "<title>Dog</title><script>stocks banks lend</script>");
    out("gpuidx train maxent topics --format doccat -o model");
  }

  std::string out(const std::string& line) const { return output_of(folder, line); }

  void expect_fails(const std::string& line, int status, const std::string& message) const {
    const Outcome outcome = shell(folder, line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << line;
    EXPECT_FALSE(std::filesystem::exists(folder.path("new"))) << line;
  }

  void expect_no_model(const std::string& data, const std::string& options, int status,
                       const std::string& message) const {
    expect_fails("printf '" + data + "' | gpuidx train maxent - -o new " + options, status,
                 message);
  }

  Scratch folder;
};

TEST_F(ClassifierCommands, LabelsEventsInOrderWithTiesToTheFirstLabel) {
  folder.write("events", "V noun=1 a\nN noun=2 a\nV noun=1 b\n");
  out("gpuidx train maxent events --format events -o m --iterations 1");
  folder.write("test", "? noun=2\n\n \t\nN unseen\nx\nN noun=1\n");
  // A pair that only one label has takes the step ln(2) / 2.
  EXPECT_EQ(out("gpuidx classify m test --format events"),
            "N\t0.585786\nV\t0.5\nV\t0.5\nV\t0.585786\n");
  EXPECT_EQ(out("gpuidx classify m test --label N --ids | tail -1"), "N\t0.414214\ttest:6\n");
  EXPECT_EQ(out("echo '? noun=1=2 noun=1' | gpuidx classify m - --format real-events"),
            "V\t0.666667\n");
}

TEST_F(ClassifierCommands, LabelsWhateverBuildReads) {
  EXPECT_EQ(out("gpuidx classify model crawl --ids | cut -f 1,3"),
            "pets\t1\nmoney\t2 \npets\t3\nmoney\tcrawl/b.txt\npets\tcrawl/c.html\n");
  EXPECT_THAT(out("gpuidx classify model crawl --json"),
              HasSubstr(R"({"id": "2\u0009", "label": "money", "probability": 0.)"));
  EXPECT_EQ(out("echo 'money Dog' | gpuidx classify model - --format doccat"),
            out("gpuidx classify model crawl/c.html"));
  const Outcome damaged =
      shell(folder, R"(printf '{"text": "cat"}\n{]\n' | gpuidx classify model - --format jsonl)");
  EXPECT_EQ(damaged.status, 3);
  EXPECT_THAT(damaged.out, testing::StartsWith("pets\t"));
  EXPECT_THAT(damaged.err, HasSubstr("line 2"));
}

TEST_F(ClassifierCommands, LearnsTheSameFromEveryFormOfTheData) {
  folder.write("topics.jsonl", R"({"body": "The cat\nsat", "meta": {"topic": "pets"}}
{"body": "no label here", "meta": {"topic": null}}
{"body": "STOCKS fell!", "meta": {"topic": "money"}}
{"body": "a dog barks", "meta": {"topic": "pets"}}
{"body": "Banks lend", "meta": {"topic": "money"}})");
  EXPECT_THAT(out("gpuidx train maxent topics.jsonl --text-field body --label-field meta.topic "
                  "-o m --json"),
              HasSubstr(R"("read": 5, "indexed": 4, "skipped": {"no_label": 1})"));
  EXPECT_EQ(out("gpuidx classify m crawl"), out("gpuidx classify model crawl"));
  for (const std::string filter : {"gzip", "iconv -t utf-16", "sed 's/$/\\r/; s/ /\\t/'",
                                   "sed 's/^/\\xef\\xbb\\xbf/; G'", "sed 's/ /\\xc2\\xa0/'"}) {
    out(filter + " < topics | gpuidx train maxent - --format doccat -o m && cmp m model");
  }
}

TEST_F(ClassifierCommands, AModelCarriesItsAnalyzer) {
  out("gpuidx train maxent topics --format doccat --stem english --stopwords english -o m");
  const auto chance = [&](const std::string& model, const std::string& text) {
    return out("echo " + text + " | gpuidx classify " + model + " -");
  };
  EXPECT_EQ(chance("m", "dogs and the barking"), chance("m", "dog barks"));
  EXPECT_NE(chance("m", "dog barks"), chance("m", "barks dog"));
  EXPECT_NE(chance("model", "dogs barking"), chance("model", "dog barks"));
}

TEST_F(ClassifierCommands, WritesNoModelFromWhatCannotBeLearned) {
  const std::string two = "a x\\nb y\\n";
  expect_no_model("", "--format events", 1, "empty");
  expect_no_model(" \\n", "--format events", 1, "blank lines");
  expect_no_model("a x\\na y\\n", "--format events", 1, "every example has the label 'a'");
  expect_no_model("a,x\\nb,y\\n", "--format doccat", 1, "no example has a feature");
  expect_no_model(two, "--format events --cutoff 2", 1, "lower --cutoff");
  expect_no_model(two, "--format events --sigma 1e-200", 1, "diverged");
  expect_no_model(two, "", 1, "--format doccat");
  expect_no_model(R"({"text": "x", "class": 1}\n)", "--format jsonl", 1, "keys found: class, text");
  expect_no_model(R"({"text": "x", "label": ["a"]}\n)", "--format jsonl", 1,
                  "line 1: the field 'label' is a list");
  expect_no_model("a x=1\\nb y=-2\\n", "--format real-events", 1, "line 2 has 'y=-2'");
  expect_no_model("a x=NaN\\nb y=1e99\\n", "--format real-events", 1, "line 1 has 'x=NaN'");
  expect_no_model("a %1100000s x\\n" + two, "--format events", 1, "line 1 has 1 MiB");
  expect_no_model(two, "--format events --stem english", 2, "are for text");
  expect_no_model(two, "--format lines", 2, "has no labels");
  expect_fails("seq -f '%g x' 20000 | gpuidx train maxent - --format events -o new", 1,
               "over 10000 labels");
  expect_fails(
      "seq -f 'a x%.0f' 900000 | gpuidx train maxent - --format events -o new --memory 64M", 1,
      "raise --memory");
}

TEST_F(ClassifierCommands, IsOnlyAsSureAsItsEvidence) {
  out("for i in $(seq 9); do echo good the plain words of text number $i; done > skewed; "
      "echo spam buy cheap pills and cheap watches now >> skewed; "
      "gpuidx train maxent skewed --format doccat -o m");
  const auto spam = [&](const std::string& text) {
    return std::stod(out("echo " + text + " | gpuidx classify m - --label spam | cut -f 2"));
  };
  EXPECT_EQ(spam("lorem ipsum dolor"), 0.1);
  EXPECT_EQ(spam("..."), 0.1);
  EXPECT_NEAR(spam("buy cheap pills and cheap watches now $(seq 100 999)"), 0.1, 0.01);
  EXPECT_GT(spam("pills"), 0.1);
  EXPECT_LT(spam("pills pills pills"), 0.5);
  EXPECT_GT(spam("buy cheap pills and watches now"), 0.9);
}

TEST_F(ClassifierCommands, ShortTextsKeepTheirLabelAmongLongOnes) {
  out("for i in $(seq 9); do echo good $(seq $i 500); done > skewed; "
      "echo spam cheap pills >> skewed; gpuidx train maxent skewed --format doccat -o m");
  EXPECT_EQ(out("echo cheap pills | gpuidx classify m - | cut -f 1"), "spam\n");
}

TEST_F(ClassifierCommands, NeverWritesOverAnInput) {
  out("ln -s topics link; echo topics > list; echo the > stop");
  const std::string fingerprint = "cksum topics model list stop crawl/*";
  const std::string before = out(fingerprint);
  const std::string train = "train maxent --format doccat ";
  for (const std::string& line : std::vector<std::string>{
           train + "topics -o ./topics", train + "topics -o link", train + "- -o topics < topics",
           train + "--files-from list -o list", train + "topics --stopwords stop -o stop",
           "classify model topics -o topics", "classify model topics -o model",
           "classify model crawl -o crawl/b.txt"}) {
    expect_fails("gpuidx " + line, 2, "is also an input");
  }
  EXPECT_EQ(out(fingerprint), before);
}

TEST_F(ClassifierCommands, RefusesTheWrongModel) {
  out("gpuidx train maxent topics --format events -o events && head -c 200 model > cut");
  expect_fails("gpuidx classify cut crawl", 1, "cut: the model is cut short");
  expect_fails("gpuidx classify topics crawl", 1, "topics: is not a gpuidx model");
  expect_fails("gpuidx classify model topics --format events", 2, "trained on text");
  expect_fails("gpuidx build crawl -o new --keep-if events:pets", 2, "trained on events");
  expect_fails("gpuidx build crawl -o new --keep-if model:cats", 2, "choose from pets, money");
  expect_fails("gpuidx build crawl -o new --keep-if model", 2, "MODEL:LABEL");
  expect_fails("gpuidx build crawl -o new --keep-if cut:pets", 1, "cut short");
  expect_fails("gpuidx build crawl/b.txt -o new --keep-if model:pets", 1, "rejects every document");
}

TEST_F(ClassifierCommands, BuildKeepsOneLabelAndAccountsForTheRest) {
  const std::string pets = "my cat and\nmy dog\nmy cat and\nmy dog\ndog\n";
  out("gpuidx build crawl -o pets --keep-if model:pets");
  EXPECT_EQ(out("gpuidx export pets --format tokens"), pets);
  EXPECT_THAT(out("gpuidx stats pets --json"), HasSubstr(R"("skipped": {"other_label": 2})"));
  EXPECT_THAT(out("gpuidx build crawl -o once --keep-if model:pets --dedup --json"),
              HasSubstr(R"("indexed": 2, "skipped": {"duplicate": 1, "other_label": 2})"));
  EXPECT_EQ(out("for i in 0 1 2; do gpuidx build crawl --shard $i/3 -o s$i --keep-if model:pets; "
                "done; gpuidx merge s0 s1 s2 -o all; gpuidx export all --format tokens"),
            pets);
  EXPECT_THAT(out("gpuidx build crawl -o any --keep-if model:pets --min-probability 1e-9 --json"),
              HasSubstr(R"("indexed": 5)"));
  out("sed 's/^pets/a:b/' topics | gpuidx train maxent - --format doccat -o c:d");
  EXPECT_EQ(out("gpuidx build crawl -o colons --keep-if c:d:a:b; "
                "gpuidx export colons --format tokens"),
            pets);
}

TEST_F(ClassifierCommands, AFileGoesOnOnlyUnderTheFilterThatItBeganWith) {
  out("gpuidx build crawl/a.jsonl -o pets --keep-if model:pets && mv model moved");
  out(R"(printf '{"text": "banks lend"}\n{"text": "cat sat"}\n' >> crawl/a.jsonl)");
  out("gpuidx train maxent topics --format doccat -o other --iterations 3");
  for (const std::string filter : {"", "--keep-if moved:money", "--keep-if other:pets",
                                   "--keep-if moved:pets --min-probability 0.9"}) {
    expect_fails("gpuidx build crawl/a.jsonl -o pets " + filter, 1, "as read with --keep-if");
  }
  EXPECT_THAT(out("gpuidx build crawl/a.jsonl -o pets --keep-if moved:pets --json"),
              testing::AllOf(HasSubstr(R"("documents_added": 1)"), HasSubstr(R"(_label": 2})")));
}

// These files were written by the first release that had models, and are never written again.
TEST_F(ClassifierCommands, ModelsOfFormat1StillOpen) {
  const std::string frozen = "gpuidx classify " GPUIDX_FROZEN_MODELS;
  EXPECT_EQ(out("printf '? sunny hot\\n? rain\\n' | " + frozen + "/events.maxent -"),
            "out\t0.968269\nin\t0.968269\n");
  EXPECT_EQ(
      out("printf 'The DOGS bark\\nCafé au lait\\n' | " + frozen + "/text.maxent - --format lines"),
      "pets\t0.994663\nfood\t0.997668\n");
}

class PublicSets : public ClassifierCommands {
 public:
  void SetUp() override {
    if (!std::filesystem::exists(data)) GTEST_SKIP() << data << " is missing";
  }

  int right(const std::string& test, const std::string& format) const {
    return std::stoi(out("gpuidx classify m " + test + " --format " + format + " | paste - " +
                         test + " | awk '$1 == $3' | wc -l"));
  }

  const std::string data = GPUIDX_TEST_DATA "/maxent";
};

TEST_F(PublicSets, PrepositionsGetOpenNlpsResults) {
  out("for set in training devset; do "
      R"(awk '{print $6, "verb=" $2, "noun=" $3, "prep=" $4, "prep_obj=" $5}' )" +
      data + "/ppa/$set > $set; done");
  out("gpuidx train maxent training --format events -o m");
  EXPECT_EQ(right("devset", "events"), 3230);
  out("gpuidx train maxent training --format events -o m --cutoff 5");
  EXPECT_EQ(right("devset", "events"), 3266);
}

TEST_F(PublicSets, SentimentIsRightFourTimesInFive) {
  out("gpuidx train maxent " + data + "/sst/stsa.binary.train --format doccat -o m");
  EXPECT_GE(right(data + "/sst/stsa.binary.test", "doccat"), 1821 * 0.81);
  EXPECT_LT(std::stod(out("echo Lorem ipsum dolor sit | gpuidx classify m - | cut -f 2")), 0.7);
}

}  // namespace
}  // namespace gpuidx::test
