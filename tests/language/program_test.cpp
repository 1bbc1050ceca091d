// `train rnnlm` and `score`, as a user runs them.
#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <random>
#include <sstream>

#include "engine/language/rnnlm.h"
#include "engine/language/scoring.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;

// Such as "the cat that we saw purrs". Only the subject and the middle verb are free, 4 ways each,
// so with the end of the line the best perplexity is 16^(1/7) = 1.486.
std::string animal_lines(int count, std::uint32_t seed) {
  constexpr std::array kSubjects = {"cat", "dog", "cow", "owl"};
  constexpr std::array kSounds = {"purrs", "barks", "moos", "hoots"};
  constexpr std::array kVerbs = {"saw", "fed", "met", "drew"};
  std::mt19937 random(seed);
  std::string text;
  for (int line = 0; line < count; ++line) {
    const std::size_t animal = random() % 4;
    text += std::string("The ") + kSubjects[animal] + " that we " + kVerbs[random() % 4] + " " +
            kSounds[animal] + ".\n";
  }
  return text;
}

class Rnnlm : public testing::Test {
 protected:
  void SetUp() override {
    folder_.write("train.txt", animal_lines(1000, 1));
    folder_.write("valid.txt", animal_lines(100, 2));
    run("gpuidx build train.txt -o index");
  }

  std::string run(const std::string& line) const { return output_of(folder_, line); }

  static std::string train(const std::string& options = "", const std::string& model = "model") {
    return "gpuidx train rnnlm index --valid valid.txt --hidden 64 -o " + model + " " + options;
  }

  // Of each document.
  std::vector<double> perplexities(const std::string& inputs) const {
    std::istringstream column(run("gpuidx score model " + inputs + " | cut -f 3"));
    std::vector<double> values;
    for (std::string value; column >> value;) values.push_back(std::stod(value));
    return values;
  }

  void expect_failure(const std::string& line, int status, const std::string& message) const {
    const Outcome outcome = shell(folder_, line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << line;
    EXPECT_EQ(run("ls | grep -c ^failed || true"), "0\n") << line;
  }

  Scratch folder_;
};

TEST_F(Rnnlm, LearnsAgreementAcrossWords) {
  folder_.write("choices.txt", "the owl that we fed hoots\nthe owl that we fed barks\n");
  for (const std::string options : {"", "--cell lstm", "--cell lstm --samples 8"}) {
    const Outcome outcome = shell(folder_, train(options));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const double perplexity = perplexities("valid.txt").at(0);
    EXPECT_NEAR(perplexity, 1.52, 0.05) << options;
    const double reported = std::stod(outcome.err.substr(outcome.err.rfind(' ')));
    EXPECT_NEAR(reported, perplexity, 0.006);
    const std::vector<double> choices = perplexities("choices.txt --format lines");
    EXPECT_LT(1.5 * choices.at(0), choices.at(1)) << options;
  }
}

TEST_F(Rnnlm, ScoresEachDocumentOnItsOwn) {
  run(train("--epochs 2"));
  folder_.write("documents.jsonl", R"({"id": "good", "text": "THE cat that we saw purrs"}
{"id": "twice", "text": "the cat that we saw purrs\r\n\r\n...\nthe cat that we saw purrs"}
{"id": "shuffled", "text": "purrs we the saw that cat"}
{"id": "gib\tberish", "text": "xq zzv kjh wwp qqa plm"}
{"id": "empty", "text": "?!"}
)");
  EXPECT_EQ(run("gpuidx score model documents.jsonl | cut -f 1,2"),
            "good\t7\ntwice\t14\nshuffled\t7\ngib berish\t7\nempty\t0\n");
  const std::vector<double> values = perplexities("documents.jsonl");
  EXPECT_LT(values.at(0), 2);
  EXPECT_EQ(values.at(1), values[0]);
  EXPECT_GT(values.at(2), 20);
  EXPECT_GT(values.at(3), 1e5);
  EXPECT_TRUE(std::isinf(values.at(4)));

  const std::string json = run("gpuidx score model documents.jsonl --json");
  EXPECT_THAT(
      json,
      HasSubstr(
          R"("tokens": 0, "sentences": 0, "unknown": 0, "log_probability": 0, "perplexity": null})"));
  EXPECT_THAT(json, HasSubstr(R"(, "tokens": 35, "sentences": 5, "unknown": 6, )"));
  const double whole = std::pow(std::pow(values[0], 3) * values[2] * values[3], 0.2);
  EXPECT_NEAR(std::stod(json.substr(json.rfind(' '))), whole, 1e-3 * whole);

  const std::array<std::string, 2> texts = {"", "purrs we the saw that cat"};
  const std::vector<TextScore> scores = score_texts(LanguageModel(folder_.path("model")), texts);
  EXPECT_EQ(scores.at(0).tokens, 0);
  EXPECT_NEAR(scores.at(1).perplexity(), values[2], 1e-4 * values[2]);
}

TEST_F(Rnnlm, ScoresAlikeOnAnyThreadsAndFromAnyContainer) {
  run(train("--epochs 1"));
  folder_.write("many.txt", animal_lines(30000, 3));
  const auto scores = [&](const std::string& rest) {
    return run("gpuidx score model --format lines --json " + rest + " | cut -d , -f 2-");
  };
  const std::string expected = scores("many.txt --threads 1");
  EXPECT_EQ(std::ranges::count(expected, '\n'), 30003);
  EXPECT_TRUE(scores("many.txt --threads 3") == expected);
  EXPECT_TRUE(scores("<(gzip < many.txt) --memory 64M") == expected);

  const Outcome cut =
      shell(folder_, "gzip < many.txt | head -c 9000 | gpuidx score model - --format lines");
  EXPECT_EQ(cut.status, 3);
  EXPECT_THAT(cut.err, HasSubstr("lost to damage"));
}

TEST_F(Rnnlm, AnInterruptedRunResumesToTheSameBytes) {
  RnnlmOptions options;
  options.cell = CellKind::kLstm;
  options.samples = 8;
  options.valid = folder_.path("valid.txt");
  options.training.output = folder_.path("model");
  options.training.dimension = 8;
  options.training.epochs = 3;
  options.training.checkpoint_seconds = 0;
  const Snapshot index(folder_.path("index"));
  train_rnnlm(index, options);
  const std::string expected = read_file(folder_.path("model"));
  run("rm model");

  TrainingObserver observer;
  int rounds = 0;
  observer.progress = [&](const TrainingProgress& now) {
    if (++rounds % 4 == 0 || now.epoch_ended) throw std::logic_error("interrupted");
  };
  int interruptions = 0;
  while (!std::filesystem::exists(folder_.path("model"))) {
    try {
      train_rnnlm(index, options, observer);
    } catch (const std::logic_error&) {
      if (++interruptions == 1) expect_failure(train(), 1, "of other input or settings");
    }
  }
  EXPECT_GT(interruptions, 5);
  EXPECT_TRUE(read_file(folder_.path("model")) == expected);
  EXPECT_FALSE(std::filesystem::exists(folder_.path("model.checkpoint")));
}

TEST_F(Rnnlm, KeepsTheBestEpochAndStopsWhenValidationWorsens) {
  folder_.write("valid.txt", "purrs saw we that cat the\n");
  const Outcome outcome = shell(folder_, train("--epochs 50"));
  EXPECT_THAT(outcome.err, HasSubstr("no better: halving the rate"));
  EXPECT_THAT(outcome.err, HasSubstr("stopping"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("epoch 5 of")));
  const std::string kept = "kept epoch 1, at validation perplexity ";
  ASSERT_THAT(outcome.err, HasSubstr(kept));
  const double best = std::stod(outcome.err.substr(outcome.err.find(kept) + kept.size()));
  EXPECT_NEAR(perplexities("valid.txt").at(0), best, 0.006 + 1e-5 * best);
}

TEST_F(Rnnlm, StartsFromVectors) {
  folder_.write("vectors.txt", "3 2\ncat 5 1\ndog 3 1\nunicorn 9 9\n");
  const Outcome outcome = shell(folder_, train("--init vectors.txt --epochs 1 --lr 1e-9"));
  EXPECT_THAT(outcome.err, HasSubstr("vectors for 2 of 15 words"));
  const LanguageModel model(folder_.path("model"));
  const auto weight = [&](std::string_view term, std::size_t i) {
    return model.weights()[word_for(model.vocabulary(), term) * model.shape().stride() + i];
  };
  EXPECT_GT(weight("cat", 0), 0.2);
  EXPECT_NEAR(weight("dog", 0), -weight("cat", 0), 1e-6);
  EXPECT_NEAR(weight("dog", 1), 0, 1e-6);

  folder_.write("strangers.txt", "1 2\nunicorn 9 9\n");
  expect_failure(train("--init strangers.txt", "failed"), 1, "a vector for no word");
  expect_failure(
      "gpuidx train rnnlm index --valid valid.txt -o failed --hidden 1 --init vectors.txt", 2,
      "dimension 2");
}

TEST_F(Rnnlm, RefusesWhatCannotGiveAModel) {
  expect_failure(train("--lr 1000", "failed"), 1, "diverged");
  expect_failure(train("--lr 1e38 --cell lstm", "failed"), 1, "diverged");
  expect_failure(train("--min-count 5000", "failed"), 1, "nothing to train on");
  expect_failure(train("--dropout 1", "failed"), 2, "--dropout");
  expect_failure(train("--softmax full --samples 5", "failed"), 2, "--samples");
  expect_failure("gpuidx train rnnlm index -o failed", 2, "--valid");
  expect_failure("gpuidx train rnnlm index -o failed --valid absent.txt", 1, "absent.txt");
  expect_failure("gpuidx train rnnlm index -o failed --valid valid.txt --hidden 4000 --memory 100M",
                 1, "use --hidden ");
  folder_.write("valid.txt", "?!\n");
  expect_failure(train("", "failed"), 1, "no words");
}

TEST_F(Rnnlm, RefusesAModelThatIsWorseThanGuessing) {
  run("for i in $(seq 500); do echo $((i * i % 1009)) $((i * i * i % 997)) $((i * 7 % 991)); "
      "done > numbers.txt; gpuidx build numbers.txt -o numbers");
  const std::string line = "gpuidx train rnnlm numbers --valid numbers.txt --hidden 32 --epochs 1 ";
  expect_failure(line + "--min-count 1 --lr 0.25 -o failed", 1, "worse than guessing");
  run(line + "--lr 1e-9 -o untrained");
}

TEST_F(Rnnlm, NeverWritesOverAnInput) {
  folder_.write("vectors.txt", "1 2\ncat 5 1\n");
  run(train("--epochs 1"));
  const std::string fingerprint = "cksum *.txt model index/*";
  const std::string before = run(fingerprint);
  for (const std::string& line : std::vector<std::string>{
           train("", "valid.txt"), train("--init vectors.txt", "vectors.txt"),
           train("", "index/CURRENT"), "gpuidx score model valid.txt -o valid.txt",
           "gpuidx score model valid.txt -o model"}) {
    expect_failure(line, 2, "is also an input");
  }
  EXPECT_EQ(run(fingerprint), before);
}

// The models in format_1/ are never written again.  They carry a stemmer.
TEST_F(Rnnlm, ModelsOfFormat1StillScore) {
  folder_.write("test.txt", "The CAT purred\nthe dog barks at the café\n");
  for (const auto& [name, expected] :
       {std::pair{"elman.lm", std::array{1166.5, 1.154}}, {"lstm.lm", {1427.75, 1.150}}}) {
    folder_.write("model", read_file(std::filesystem::path(GPUIDX_FROZEN_MODELS) / name));
    const std::vector<double> found = perplexities("test.txt --format lines");
    EXPECT_NEAR(found.at(0), expected[0], 0.1) << name;
    EXPECT_NEAR(found.at(1), expected[1], 0.002) << name;
  }
}

TEST_F(Rnnlm, RefusesACutOrForeignModel) {
  run(train("--epochs 1") + " && head -c 2000 model > cut");
  expect_failure("gpuidx score cut valid.txt -o failed", 1, "cut: ");
  expect_failure("gpuidx score train.txt valid.txt -o failed", 1, "train.txt: ");
  expect_failure("gpuidx score model", 2, "name the files");
}

}  // namespace
}  // namespace gpuidx::test
