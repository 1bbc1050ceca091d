#include "tests/classifier/plain_gis.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace gpuidx::reference {
namespace {

std::map<std::string, double> softmax(std::map<std::string, double> scores) {
  double total = 0;
  for (auto& [label, score] : scores) total += score = std::exp(score);
  for (auto& [label, score] : scores) score /= total;
  return scores;
}

}  // namespace

PlainGis::PlainGis(std::vector<Event> events, GisRules rules) : rules_(rules) {
  for (const Event& event : events) {
    no_scores_[event.label] = 0;
    std::set<std::string> seen;
    for (const auto& [name, value] : event.features) {
      if (seen.insert(name).second || !rules.by_presence) ++counts_[name];
    }
  }
  learn_prior(events);
  Table observed;
  double largest_sum = 0;
  for (Event& event : events) {
    event = as_seen(event);
    double sum = 0;
    for (const auto& [name, value] : event.features) {
      if (value > 0) observed[name][event.label] += value;
      sum += value;
    }
    largest_sum = std::max(largest_sum, sum);
  }
  Table stepped;
  for (int iteration = 0; iteration < rules.iterations; ++iteration) {
    Table expected;
    for (const Event& event : events) {
      for (const auto& [label, probability] : softmax(scores_of(event))) {
        for (const auto& [name, value] : event.features)
          expected[name][label] += value * probability;
      }
    }
    const double momentum = rules.momentum ? std::min(iteration / (iteration + 3.0), 0.9) : 0;
    for (const auto& [name, row] : observed) {
      for (const auto& [label, seen] : row) {
        double& weight = weights_[name][label];
        const double moved = weight + step(weight, seen, expected[name][label], largest_sum);
        weight = moved + momentum * (moved - std::exchange(stepped[name][label], moved));
      }
    }
  }
}

void PlainGis::learn_prior(const std::vector<Event>& events) {
  std::map<std::string, std::multiset<double>> sizes;
  std::set<std::pair<std::string, decltype(Event::features)>> seen;
  for (const Event& event : events) {
    shares_[event.label] += 1.0 / events.size();
    if (!seen.emplace(event.label, event.features).second) continue;
    sizes[event.label].insert(as_seen(event).features.size() - 1.0);
  }
  for (const auto& [label, all] : sizes) {
    const double median = *std::next(all.begin(), std::ssize(all) / 2);
    full_evidence_ = std::clamp(median, 1.0, full_evidence_);
  }
}

std::map<std::string, double> PlainGis::probabilities(const Event& event) const {
  if (!rules_.by_presence) return softmax(scores_of(as_seen(event)));
  std::multiset<std::string> known;
  for (const auto& [name, value] : event.features) {
    if (!name.empty() && weights_.contains(name)) known.insert(name);
  }
  if (known.empty()) return shares_;
  const std::set distinct(known.begin(), known.end());
  const double length = std::max<double>(distinct.size(), full_evidence_);
  Event stretched{"", {{"", 1 / (1 + length)}}};
  for (const std::string& name : distinct) {
    stretched.features.emplace_back(name, length / (1 + length) / distinct.size());
  }
  const double trust =
      std::min(known.size() / (event.features.size() - 1.0), distinct.size() / full_evidence_);
  std::map<std::string, double> scores = scores_of(stretched);
  for (auto& [label, score] : scores) score = std::lerp(std::log(shares_.at(label)), score, trust);
  return softmax(scores);
}

std::map<std::string, double> PlainGis::scores_of(const Event& event) const {
  std::map<std::string, double> scores = no_scores_;
  for (const auto& [name, value] : event.features) {
    if (!weights_.contains(name)) continue;
    for (const auto& [label, weight] : weights_.at(name)) scores[label] += value * weight;
  }
  return scores;
}

Event PlainGis::as_seen(const Event& event) const {
  Event kept{event.label, {}};
  std::set<std::string> distinct;
  for (const auto& [name, value] : event.features) {
    if (!counts_.contains(name) || counts_.at(name) < rules_.cutoff) continue;
    if (distinct.insert(name).second || !rules_.by_presence)
      kept.features.emplace_back(name, value);
  }
  if (rules_.by_presence) {
    for (auto& [name, value] : kept.features) value = 1.0 / distinct.size();
  }
  return kept;
}

// With a prior, by bisection.
double PlainGis::step(double weight, double observed, double expected, double largest_sum) const {
  if (rules_.sigma == 0) return std::log(observed / expected) / largest_sum;
  double low = -50;
  double high = 50;
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    const double prior = (weight + middle) / (rules_.sigma * rules_.sigma);
    (expected * std::exp(largest_sum * middle) + prior > observed ? high : low) = middle;
  }
  return low;
}

}  // namespace gpuidx::reference
