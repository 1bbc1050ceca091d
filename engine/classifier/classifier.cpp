#include "engine/classifier/classifier.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "engine/error.h"

namespace gpuidx {
namespace {

constexpr ModelKind kMaxentKind{"maxent", 1};
constexpr std::uint32_t kLabelsListed = 30;

using StoredFeatures = std::tuple<ExampleFormat, std::uint32_t, TermWeighting>;

template <std::uint32_t kLabels>
void sum_scores(const MaxentRows& rows, const double* weights,
                std::span<const std::uint32_t> features, const float* values,
                std::span<double> scores) {
  std::array<double, kFewLabels> in_registers{};
  double* const sum = kLabels > 0 ? in_registers.data() : scores.data();
  std::ranges::fill(scores, 0);
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i] == KeyTable::kAbsent) continue;
    const double value = values == nullptr ? 1 : values[i];
    rows.for_each_weight<kLabels>(features[i], [&](std::size_t place, std::size_t label) {
      sum[label] += value * weights[place];
    });
  }
  std::copy_n(in_registers.begin(), kLabels, scores.begin());
}

// Without a branch, which would be mispredicted for every other n-gram.
std::span<std::uint32_t> only_known(std::span<std::uint32_t> features) {
  std::size_t kept = 0;
  for (const std::uint32_t feature : features) {
    features[kept] = feature;
    kept += feature != KeyTable::kAbsent ? 1 : 0;
  }
  return features.first(kept);
}

}  // namespace

void write_classifier(Output& out, const FeatureSettings& settings, const StringList& labels,
                      std::span<const FeatureKey> keys, const MaxentRows& rows,
                      std::span<const double> weights, const TextPrior& prior) {
  ModelWriter file(kMaxentKind, settings.analyzer);
  file.add_record("features", StoredFeatures{settings.format, settings.ngrams, settings.weighting});
  file.add_strings("labels", labels);
  file.add_array("keys", keys);
  file.add_array("starts", rows.starts);
  file.add_array("label_of", rows.label_of);
  file.add_array("weights", weights);
  if (settings.weighting == TermWeighting::kPresence) {
    file.add_array("prior", prior.scores);
    file.add_record("evidence", prior.full_evidence);
  }
  file.write(out);
}

Classifier::Classifier(const std::string& path)
    : file_(path, kMaxentKind),
      labels_(file_.strings("labels")),
      rows_{labels_.size(), file_.array<std::uint32_t>("starts"), file_.array<LabelId>("label_of")},
      weights_(file_.array<double>("weights")) {
  const auto [format, ngrams, weighting] = file_.record<StoredFeatures>("features");
  settings_ = {format, ngrams, weighting, file_.analyzer()};
  file_.require(format <= ExampleFormat::kRealEvents && ngrams >= 1 && ngrams <= kLongestNgram &&
                weighting <= (is_text(format) ? TermWeighting::kPresence : TermWeighting::kCount));
  const auto keys = file_.array<FeatureKey>("keys");
  check_rows(keys.size());
  if (weighting == TermWeighting::kPresence) read_prior();
  table_ = KeyTable(keys.size());
  std::array<std::uint32_t, 4096> numbers;  // which are just the keys' places
  for (std::size_t first = 0; first < keys.size(); first += numbers.size()) {
    table_.add(keys.subspan(first, std::min(numbers.size(), keys.size() - first)), numbers.data());
  }
  file_.require(table_.size() == keys.size());
}

void Classifier::check_rows(std::size_t features) const {
  file_.require(rows_.labels >= 2);
  if (rows_.labels <= kFewLabels) return file_.require(weights_.size() == features * rows_.labels);
  file_.require(rows_.starts.size() == features + 1 && std::ranges::is_sorted(rows_.starts) &&
                rows_.starts.back() == weights_.size() && rows_.label_of.size() == weights_.size());
  file_.require(std::ranges::all_of(rows_.label_of, [&](LabelId id) { return id < rows_.labels; }));
}

void Classifier::read_prior() {
  const auto scores = file_.array<double>("prior");
  prior_ = {{scores.begin(), scores.end()}, file_.record<std::uint32_t>("evidence")};
  file_.require(scores.size() == labels_.size() && prior_.full_evidence > 0);
}

std::uint32_t Classifier::number_of(std::string_view label) const {
  std::vector<std::string_view> listed;
  for (std::uint32_t number = 0; number < labels_.size(); ++number) {
    if (labels_[number] == label) return number;
    if (number <= kLabelsListed) listed.push_back(number < kLabelsListed ? labels_[number] : "...");
  }
  throw UsageError(
      fmt::format("the model has no label '{}'; choose from {}", label, fmt::join(listed, ", ")));
}

void Classifier::require_fit_for(ExampleFormat format) const {
  if (is_text(format) == is_text(settings_.format)) return;
  throw UsageError(is_text(format)
                       ? "the model was trained on events, so it cannot label text; train one with "
                         "--format doccat or jsonl"
                       : "the model was trained on text, so it cannot label events");
}

void Judge::sum_weights(std::span<const std::uint32_t> features, const float* values,
                        std::span<double> sums) const {
  model_.rows_.with_width([&](auto width) {
    sum_scores<width()>(model_.rows_, model_.weights_.data(), features, values, sums);
  });
}

// The mean of a few weights is far more extreme than any that training saw, so it counts only as
// far as the text is known, and the prior makes up the rest. The empty feature, which comes first,
// is no evidence, and never has more of the mean than in a text of full length.
void Judge::score_presences(std::span<std::uint32_t> features) {
  const TextPrior& prior = model_.prior_;
  const std::span ngrams = features.subspan(1);
  const std::span known = only_known(ngrams);
  const std::span distinct = known.first(repeats_.remove_repeats(known, model_.features()));
  if (distinct.empty()) {
    scores_ = prior.scores;
    return;
  }
  sum_weights(features.first(1), nullptr, biases_);
  sum_weights(distinct, nullptr, scores_);

  const double length = std::max<double>(distinct.size(), prior.full_evidence);
  const double stretch = length / distinct.size();
  const double trust = std::min(static_cast<double>(known.size()) / ngrams.size(), 1 / stretch);
  for (std::size_t label = 0; label < scores_.size(); ++label) {
    const double mean = (biases_[label] + stretch * scores_[label]) / (1 + length);
    scores_[label] = trust * mean + (1 - trust) * prior.scores[label];
  }
}

Verdict Judge::verdict_on(const ExampleBatch& examples, std::size_t example) {
  const std::uint32_t begin = examples.begin_of(example);
  const std::span features(features_.data() + begin, examples.list[example].end - begin);
  if (model_.settings_.weighting == TermWeighting::kPresence) {
    score_presences(features);
  } else {
    sum_weights(features, examples.values.empty() ? nullptr : examples.values.data() + begin,
                scores_);
  }

  const auto likeliest = std::ranges::max_element(scores_);
  const double best = *likeliest;
  double total = 0;
  for (double& score : scores_) total += score = std::exp(score - best);
  for (double& score : scores_) score /= total;
  return {static_cast<std::uint32_t>(likeliest - scores_.begin()), scores_};
}

}  // namespace gpuidx
