#include "engine/classifier/train_maxent.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "engine/classifier/classifier.h"
#include "engine/classifier/classify.h"
#include "engine/classifier/event_set.h"
#include "engine/classifier/gis.h"
#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/document_filter.h"
#include "engine/job/overwrite.h"
#include "engine/train/training_run.h"
#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kTextNgrams = 2;
constexpr double kTextSigma = 200;  // weights are large, since values are small

void check_options(const MaxentOptions& options) {
  require_cpu(options.data.resources);
  if (options.iterations == 0) throw UsageError("--iterations must be at least 1");
  if (!(options.tolerance >= 0)) throw UsageError("--tolerance must be 0 or more");
  if (const double sigma = options.sigma.value_or(0); !std::isfinite(sigma) || sigma < 0) {
    throw UsageError("--sigma must be above 0, or 0 for no smoothing");
  }
  if (const std::uint32_t n = options.ngrams.value_or(1); n == 0 || n > kLongestNgram) {
    throw UsageError(fmt::format("--ngrams must be from 1 to {}", kLongestNgram));
  }
  const Format format = options.data.read.format;
  if (options.format == ExampleFormat::kDocuments && format != Format::kAuto &&
      format != Format::kJsonl && format != Format::kParquet) {
    throw UsageError(fmt::format("--format {} has no labels to learn from", name_of(format)));
  }
}

FeatureSettings feature_settings_for(const MaxentOptions& options) {
  AnalyzerOptions analyzer = options.analyzer;
  if (is_text(options.format)) {
    analyzer.stop_words = analyzer.stop_words.value_or("none");
    return {options.format, options.ngrams.value_or(kTextNgrams),
            options.weighting.value_or(TermWeighting::kPresence), resolve(analyzer)};
  }
  if (options.ngrams || options.weighting || analyzer.tokenizer || analyzer.keep_case ||
      analyzer.stemmer || analyzer.stop_words) {
    throw UsageError(
        "events are taken as they are written; --ngrams, --weighting and the analyzer's options "
        "are for text");
  }
  return {options.format, 1, TermWeighting::kCount, {}};
}

// Empty if the stop words come from no file.
std::string stop_word_file(const AnalyzerOptions& analyzer) {
  const std::string name = analyzer.stop_words.value_or("none");
  return name == "none" || name == "english" ? "" : name;
}

// Unlabelled documents go before they are read, which spares closing up their keys.
class LabelledOnly final : public DocumentFilter {
 public:
  // `next` is the caller's own filter, or null.
  explicit LabelledOnly(std::shared_ptr<const DocumentFilter> next) : next_(std::move(next)) {}

  std::string flags() const override { return {}; }
  std::uint64_t bytes() const override { return 0; }

  void apply(DocumentBatch& batch) const override {
    std::vector<bool> lacks_label(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) lacks_label[i] = batch.labels[i].empty();
    batch.remove(lacks_label, reason::kNoLabel);
    if (next_ && batch.size() > 0) next_->apply(batch);
  }

 private:
  std::shared_ptr<const DocumentFilter> next_;
};

EventSet read_events(const MaxentOptions& options, const FeatureSettings& settings,
                     PassSummary& summary) {
  // The events get most of the memory, and the pass what it needs of the rest.
  constexpr std::uint64_t kLeastForReading = std::uint64_t{20} << 20;
  const std::uint64_t memory = options.data.resources.working_memory();
  const std::uint64_t for_events = memory - std::max(memory / 4, kLeastForReading);
  PassOptions data = options.data;
  data.read = training_reading(options);
  const DocumentPass pass(std::move(data), for_events);
  EventCollector collector(settings, for_events);
  std::deque<ExampleReader> readers;
  while (readers.size() < pass.workers()) {
    readers.emplace_back(settings, options.format, pass.coder_bytes());
  }
  ExampleTally tally;
  summary = pass.run([&](unsigned worker, const PassBatch& batch) {
    ExampleBatch examples;
    readers[worker].read(batch, batch.input, examples);
    return [&, some = HashedExamples(std::move(examples))]() mutable {
      tally.add(batch, some.examples.list.size(), some.examples.without_value);
      collector.add(some);
    };
  });
  tally.enter_in(summary.account);
  return std::move(collector).finish(options.cutoff);
}

void require_something_to_learn(const EventSet& set, std::uint32_t cutoff) {
  if (set.examples == 0) throw TrainingError("the input has only blank lines");
  if (set.labels.size() == 1) {
    throw TrainingError(fmt::format(
        "every example has the label '{}', and a classifier needs two or more", set.labels[0]));
  }
  const bool has_feature =
      std::ranges::any_of(set.keys, [](auto key) { return key != key_of(""); });
  if (has_feature) return;
  throw TrainingError(cutoff > 1 ? fmt::format("no feature occurs {} times; lower --cutoff", cutoff)
                                 : "no example has a feature: a line is a label, white space, and "
                                   "then its features or its text");
}

// Full evidence is a label's median number of features. It is taken from the label with the
// shortest texts, or a text could be too short to get that label.
TextPrior prior_of(const EventSet& set) {
  std::vector<std::vector<std::uint32_t>> sizes(set.labels.size());
  TextPrior prior{std::vector<double>(sizes.size()), ~0U};
  set.for_each([&](const MaxentEvent& event, std::size_t) {
    prior.scores[event.label] += event.count;
    sizes[event.label].push_back(event.size - 1);  // without the empty feature
  });
  for (double& score : prior.scores) score = std::log(score / set.examples);
  for (std::vector<std::uint32_t>& of_label : sizes) {
    const auto median = of_label.begin() + std::ssize(of_label) / 2;
    std::ranges::nth_element(of_label, median);
    prior.full_evidence = std::clamp(*median, 1U, prior.full_evidence);
  }
  return prior;
}

void iterate_to_the_end(Gis& gis, const MaxentOptions& options, MaxentSummary& summary) {
  double last_objective = -HUGE_VAL;
  bool is_finite = true;
  while (is_finite && summary.last.number < options.iterations && !summary.converged) {
    check_watch();
    const GisFit fit = gis.iterate();
    is_finite = std::isfinite(fit.objective);
    summary.last = {summary.last.number + 1, fit.log_likelihood,
                    static_cast<double>(fit.correct) / summary.examples};
    summary.converged = std::abs(fit.objective - last_objective) < options.tolerance;
    last_objective = fit.objective;
    if (options.on_iteration) options.on_iteration(summary.last);
  }
  if (is_finite && std::ranges::all_of(gis.weights(), [](double w) { return std::isfinite(w); })) {
    return;
  }
  throw TrainingError(fmt::format(
      "training diverged in iteration {}, so no model was written; try a --sigma nearer 1",
      summary.last.number));
}

}  // namespace

ReadOptions training_reading(const MaxentOptions& options) {
  ReadOptions read = reading_for(options.format, options.data.read);
  if (options.format == ExampleFormat::kDocuments) {
    if (read.label_field.empty()) read.label_field = "label";
    read.filter = std::make_shared<LabelledOnly>(read.filter);
  }
  return read;
}

MaxentSummary train_maxent(const MaxentOptions& options) {
  check_options(options);
  const FeatureSettings settings = feature_settings_for(options);
  refuse_to_overwrite(options.output, options.data.inputs);
  refuse_to_overwrite(options.output, stop_word_file(options.analyzer));
  Output out(options.output);
  MaxentSummary summary;
  const EventSet set = read_events(options, settings, summary.reading);
  malloc_trim(0);
  require_something_to_learn(set, options.cutoff);

  const bool by_presence = settings.weighting == TermWeighting::kPresence;
  const TextPrior prior = by_presence ? prior_of(set) : TextPrior{};
  const Resources& resources = options.data.resources;
  Gis gis(set,
          {options.sigma.value_or(by_presence ? kTextSigma : 0),
           options.momentum.value_or(by_presence)},
          resources.thread_count(), resources.working_memory());
  summary.examples = set.examples;
  summary.labels = set.labels.size();
  summary.features = set.keys.size();
  summary.threads = gis.threads();
  iterate_to_the_end(gis, options, summary);
  write_classifier(out, settings, set.labels, set.keys, gis.rows(), gis.weights(), prior);
  return summary;
}

}  // namespace gpuidx
