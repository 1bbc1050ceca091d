#include "engine/vectors/evaluation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/vectors/neighbours.h"
#include "kernels/cpu/analogy_search.h"

namespace gpuidx {
namespace {

bool varies(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
}

double pearson(std::vector<double> xs, std::vector<double> ys) {
  if (!varies(xs) || !varies(ys)) return std::numeric_limits<double>::quiet_NaN();
  for (std::vector<double>* values : {&xs, &ys}) {
    const double mean = std::reduce(values->begin(), values->end()) / values->size();
    for (double& value : *values) value -= mean;
  }
  const auto product = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  return product(xs, ys) / std::sqrt(product(xs, xs) * product(ys, ys));
}

// Equal values share the mean of their ranks.
std::vector<double> ranks_of(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto equals = std::ranges::equal_range(sorted, value);
    value = (equals.begin() - sorted.begin()) + (equals.size() + 1) / 2.0;
  }
  return values;
}

}  // namespace

Evaluator::Evaluator(const WordVectors& vectors, bool keep_case)
    : vectors_(vectors), keep_case_(keep_case) {
  for (WordId word = 0; word < vectors.size(); ++word) {
    const std::string folded = folded_word(vectors.words()[word], keep_case);
    if (folded_.add(folded, 0)) first_with_folding_.push_back(word);
    first_spelling_.push_back(first_with_folding_[*folded_.find(folded)]);
  }
}

std::optional<WordId> Evaluator::find(std::string_view word) const {
  const std::optional<WordId> folding = folded_.find(folded_word(word, keep_case_));
  return folding ? std::optional(first_with_folding_[*folding]) : std::nullopt;
}

Correlations Evaluator::correlate(std::span<const RatedPair> pairs) const {
  std::vector<double> ratings;
  std::vector<double> cosines;
  for (const RatedPair& pair : pairs) {
    const std::optional<WordId> first = find(pair.first);
    const std::optional<WordId> second = find(pair.second);
    if (!first || !second) continue;
    ratings.push_back(pair.rating);
    cosines.push_back(dot(vectors_.row(*first), vectors_.row(*second)));
  }
  return {pearson(ranks_of(ratings), ranks_of(cosines)), pearson(ratings, cosines), ratings.size()};
}

std::vector<AnalogyScore> Evaluator::answer(std::span<const AnalogySection> sections,
                                            unsigned threads) const {
  std::vector<AnalogyScore> scores(sections.size());
  std::vector<Analogy> analogies;
  std::vector<std::pair<WordId, AnalogyScore*>> expected;
  for (std::size_t section = 0; section < sections.size(); ++section) {
    for (const auto& words : sections[section].questions) {
      const std::array ids = {find(words[0]), find(words[1]), find(words[2]), find(words[3])};
      if (std::ranges::count(ids, std::optional<WordId>()) > 0) continue;
      analogies.push_back({*ids[0], *ids[1], *ids[2]});
      expected.emplace_back(*ids[3], &scores[section]);
    }
  }
  const std::vector<WordId> answers = solve_analogies(
      {vectors_.row(0).data(), vectors_.dimension(), first_spelling_}, analogies, threads);
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto& [word, score] = expected[i];
    ++score->asked;
    if (answers[i] == word) ++score->right;
  }
  return scores;
}

}  // namespace gpuidx
