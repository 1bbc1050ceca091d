// Generalized Iterative Scaling as a textbook has it, on named features.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gpuidx::reference {

struct Event {
  std::string label;
  std::vector<std::pair<std::string, double>> features;
};

struct GisRules {
  int iterations = 100;
  int cutoff = 1;
  double sigma = 0;
  bool momentum = false;
  bool by_presence = false;
};

class PlainGis {
 public:
  PlainGis(std::vector<Event> events, GisRules rules);

  std::map<std::string, double> probabilities(const Event& event) const;

 private:
  using Table = std::map<std::string, std::map<std::string, double>>;  // by feature and label

  std::map<std::string, double> scores_of(const Event& event) const;
  void learn_prior(const std::vector<Event>& events);
  Event as_seen(const Event& event) const;
  double step(double weight, double observed, double expected, double largest_sum) const;

  GisRules rules_;
  std::map<std::string, double> no_scores_;
  std::map<std::string, int> counts_;
  Table weights_;
  std::map<std::string, double> shares_;
  double full_evidence_ = 1e9;
};

}  // namespace gpuidx::reference
