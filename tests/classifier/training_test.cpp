#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <sstream>

#include "engine/classifier/classifier.h"
#include "engine/classifier/classify.h"
#include "engine/classifier/label_filter.h"
#include "engine/classifier/train_maxent.h"
#include "tests/classifier/plain_gis.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

using reference::Event;
using reference::GisRules;
using enum ExampleFormat;

// Features lean to a label, repeat within an event, and have a long tail. Some events are equal,
// and some have no feature.
std::vector<Event> random_events(std::uint32_t seed, std::size_t count, unsigned labels,
                                 bool has_values) {
  std::mt19937 random(seed);
  std::vector<Event> events;
  while (events.size() < count) {
    const unsigned label = random() % labels;
    Event event{"L" + std::to_string(label), {}};
    for (unsigned left = random() % 9; left > 0; --left) {
      const unsigned word = random() % (2U << random() % 7) + random() % 2 * label;
      const double value = has_values ? static_cast<double>(random() % 12) / 8 : 1;
      event.features.emplace_back("w" + std::to_string(word), value);
    }
    events.insert(events.end(), random() % 8 == 0 ? 3 : 1, event);
  }
  return events;
}

std::string as_lines(const std::vector<Event>& events, ExampleFormat format) {
  std::ostringstream out;
  for (const Event& event : events) {
    out << event.label;
    for (const auto& [name, value] : event.features) {
      out << ' ' << name;
      if (format == kRealEvents) out << '=' << value;
    }
    out << '\n';
  }
  return out.str();
}

Event with_ngrams(const Event& words, std::size_t longest, bool has_bias) {
  Event event{words.label, {}};
  if (has_bias) event.features.emplace_back("", 1);
  for (std::size_t first = 0; first < words.features.size(); ++first) {
    std::string ngram;
    for (std::size_t i = first; i < std::min(first + longest, words.features.size()); ++i) {
      event.features.emplace_back(ngram += words.features[i].first + ' ', 1);
    }
  }
  return event;
}

class MaxentTraining : public testing::Test {
 public:
  MaxentOptions options_for(const std::vector<Event>& events, ExampleFormat format) const {
    MaxentOptions options;
    std::filesystem::remove(folder.path("train"));
    options.data.inputs = {folder.write("train", as_lines(events, format))};
    options.format = format;
    options.output = folder.path("model");
    return options;
  }

  // Each event's probability of the label, under the last model trained.
  std::vector<double> chances(const std::vector<Event>& events, ExampleFormat format,
                              const std::string& label) const {
    ClassifyOptions options{{}, format, label};
    std::filesystem::remove(folder.path("test"));
    options.data.inputs = {folder.write("test", as_lines(events, format))};
    std::vector<double> found;
    classify(Classifier(folder.path("model")), options, [&](const auto&, const auto labellings) {
      for (const Labelling& labelling : labellings) found.push_back(labelling.probability);
    });
    return found;
  }

  void expect_plain(ExampleFormat format, unsigned labels, GisRules rules, unsigned ngrams = 1) {
    SCOPED_TRACE(testing::Message() << "format " << int(format) << ", " << labels << " labels");
    std::vector<Event> events = random_events(labels, 120, labels, format == kRealEvents);
    MaxentOptions options = options_for(events, format);
    options.iterations = rules.iterations = 8;
    options.cutoff = rules.cutoff;
    options.sigma = rules.sigma;
    options.momentum = rules.momentum;
    if (format == kDoccat) {
      options.ngrams = ngrams;
      options.weighting = rules.by_presence ? TermWeighting::kPresence : TermWeighting::kCount;
    }
    train_maxent(options);
    for (Event& event : events) {
      if (format == kDoccat) event = with_ngrams(event, ngrams, rules.by_presence);
    }
    const reference::PlainGis plain(events, rules);
    const std::vector<Event> tests = random_events(99, 60, labels, format == kRealEvents);
    const std::vector<double> found = chances(tests, format, "L1");
    ASSERT_EQ(found.size(), tests.size());
    for (std::size_t i = 0; i < tests.size(); ++i) {
      const Event test =
          format == kDoccat ? with_ngrams(tests[i], ngrams, rules.by_presence) : tests[i];
      const double tolerance = rules.sigma > 0 || rules.by_presence ? 1e-5 : 1e-10;
      ASSERT_NEAR(found[i], plain.probabilities(test).at("L1"), tolerance) << "event " << i;
    }
  }

  Scratch folder;
};

TEST_F(MaxentTraining, AgreesWithThePlainAlgorithmOnEvents) {
  for (const unsigned labels : {2, 3, 4, 13}) {
    expect_plain(kEvents, labels, {.cutoff = labels % 2 == 0 ? 1 : 4});
    expect_plain(kRealEvents, labels, {.cutoff = labels % 2 == 0 ? 3 : 1});
  }
}

TEST_F(MaxentTraining, AgreesWithItUnderAPriorAndMomentum) {
  expect_plain(kEvents, 2, {.sigma = 0.3});
  expect_plain(kEvents, 9, {.sigma = 50, .momentum = true});
  expect_plain(kRealEvents, 5, {.sigma = 1.5});
}

TEST_F(MaxentTraining, AgreesWithItOnText) {
  expect_plain(kDoccat, 2, {.sigma = 200, .momentum = true, .by_presence = true}, 2);
  expect_plain(kDoccat, 6, {.cutoff = 3, .by_presence = true}, 3);
  expect_plain(kDoccat, 3, {.cutoff = 2}, 2);
}

TEST_F(MaxentTraining, WritesTheSameBytesOnAnyNumberOfThreads) {
  for (const auto& [format, labels] : {std::pair(kEvents, 3), {kRealEvents, 9}, {kDoccat, 7}}) {
    MaxentOptions options =
        options_for(random_events(5, 30'000, labels, format == kRealEvents), format);
    options.iterations = 5;
    options.data.resources.threads = 1;
    train_maxent(options);
    const std::string bytes = read_file(options.output);
    for (const unsigned threads : {2, 3}) {
      options.data.resources.threads = threads;
      EXPECT_EQ(train_maxent(options).threads, threads);
      EXPECT_TRUE(read_file(options.output) == bytes) << threads << " threads";
    }
  }
}

TEST_F(MaxentTraining, ConvergesToTheObservedFrequenciesAndStops) {
  std::vector<Event> events(3, {"yes", {{"a", 1}, {"b", 1}}});
  events.insert(events.end(), {{"no", {{"a", 1}, {"b", 1}}}, {"no", {{"a", 1}}}});
  events.insert(events.end(), {{"no", {{"a", 1}}}, {"yes", {{"a", 1}}}});
  MaxentOptions options = options_for(events, kEvents);
  options.iterations = 10'000;
  options.tolerance = 1e-12;
  const MaxentSummary summary = train_maxent(options);
  EXPECT_TRUE(summary.converged);
  EXPECT_LT(summary.last.number, 500);
  EXPECT_NEAR(summary.last.log_likelihood, std::log(27.0 / 256 * 4 / 27), 1e-9);
  EXPECT_DOUBLE_EQ(summary.last.accuracy, 5.0 / 7);
  const std::vector<double> found = chances(events, kEvents, "yes");
  EXPECT_NEAR(found.front(), 3.0 / 4, 1e-5);
  EXPECT_NEAR(found.back(), 1.0 / 3, 1e-5);
}

TEST_F(MaxentTraining, CountsATieAsRightOnlyForTheFirstLabel) {
  for (const int labels : {2, 7}) {
    std::vector<Event> events(2, {"first", {{"a", 1}}});
    for (int i = 1; i < labels; ++i) events.push_back({std::to_string(i), {{"b", 1}}});
    MaxentOptions options = options_for(events, kEvents);
    options.iterations = 1;
    EXPECT_DOUBLE_EQ(train_maxent(options).last.accuracy, 2.0 / events.size());
  }
}

TEST_F(MaxentTraining, LearnsOnlyFromWhatTheCallersFilterKeeps) {
  train_maxent(options_for({{"keep", {{"fine", 1}}}, {"drop", {{"junk", 1}}}}, kDoccat));
  MaxentOptions options;
  options.data.read.filter = make_label_filter({folder.path("model"), "keep"}, {});
  options.data.inputs = {folder.write("train.jsonl", R"({"text": "fine", "label": "a"}
{"text": "junk", "label": "b"}
{"text": "fine"}
{"text": "fine fine", "label": "c"})")};
  options.output = folder.path("filtered");
  const MaxentSummary summary = train_maxent(options);
  EXPECT_EQ(summary.labels, 2);
  EXPECT_EQ(summary.reading.account.skipped, (CountsByReason{{"no_label", 1}, {"other_label", 1}}));
}

// One scale for all would round the small feature's expectations to nothing.
TEST_F(MaxentTraining, TakesValuesOfVeryDifferentSizes) {
  const std::vector<Event> events{{"yes", {{"tiny", 1e-30}}},
                                  {"yes", {{"tiny", 1e-30}}},
                                  {"no", {{"tiny", 1e-30}}},
                                  {"no", {{"huge", 1e30}}}};
  MaxentOptions options = options_for(events, kRealEvents);
  options.iterations = 1;
  train_maxent(options);
  EXPECT_NEAR(chances({{"?", {{"tiny", 1e30}}}}, kRealEvents, "yes").at(0), 2.0 / 3, 1e-6);
}

}  // namespace
}  // namespace gpuidx::test
