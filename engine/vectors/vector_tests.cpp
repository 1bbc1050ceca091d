#include "engine/vectors/vector_tests.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/vectors/evaluation.h"

namespace gpuidx {
namespace {

void add_correlations(const std::string& path, const Correlations& found, std::uint64_t pairs,
                      std::vector<TestFigure>& figures) {
  if (std::isnan(found.spearman)) {
    throw FileError(
        fmt::format("{}: the vectors have the words of {} of its {} pair{}; a correlation needs "
                    "two that differ",
                    path, found.pairs, fmt::group_digits(pairs), pairs == 1 ? "" : "s"));
  }
  figures.push_back({path, "spearman", found.spearman, found.pairs, pairs});
  figures.push_back({path, "pearson", found.pearson, found.pairs, pairs});
}

void add_accuracies(const std::string& path, std::span<const AnalogySection> sections,
                    std::span<const AnalogyScore> scores, bool by_section,
                    std::vector<TestFigure>& figures) {
  const auto add = [&](const std::string& measure, AnalogyScore score, std::uint64_t total) {
    figures.push_back({path, measure, 1.0 * score.right / score.asked, score.asked, total});
  };
  AnalogyScore all;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    all = {all.right + scores[i].right, all.asked + scores[i].asked};
    total += sections[i].questions.size();
    if (by_section && scores[i].asked > 0) {
      add("accuracy:" + sections[i].name, scores[i], sections[i].questions.size());
    }
  }
  if (all.asked == 0) throw FileError(path + ": the vectors lack a word of every question");
  add("accuracy", all, total);
}

}  // namespace

VectorTests::VectorTests(VectorTestOptions options) : options_(std::move(options)) {
  if (options_.pairs.empty() && options_.analogies.empty()) {
    throw UsageError("name a test with --pairs or --analogies");
  }
  for (const std::string& path : options_.pairs) pairs_.push_back(read_pairs(path));
  for (const std::string& path : options_.analogies) analogies_.push_back(read_analogies(path));
}

std::vector<TestFigure> VectorTests::judge(const WordVectors& vectors, unsigned threads) const {
  const Evaluator evaluator(vectors, options_.keep_case);
  std::vector<TestFigure> figures;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    add_correlations(options_.pairs[i], evaluator.correlate(pairs_[i]), pairs_[i].size(), figures);
  }
  for (std::size_t i = 0; i < analogies_.size(); ++i) {
    add_accuracies(options_.analogies[i], analogies_[i], evaluator.answer(analogies_[i], threads),
                   options_.sections, figures);
  }
  return figures;
}

}  // namespace gpuidx
