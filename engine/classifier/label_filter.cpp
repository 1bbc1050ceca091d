#include "engine/classifier/label_filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "engine/classifier/judge_pool.h"
#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kFilterMiB = std::uint64_t{1} << 20;
constexpr std::uint64_t kLeastForBuilding = 24 * kFilterMiB;
constexpr std::uint64_t kLeastForJudging = 4 * kFilterMiB;
constexpr std::uint64_t kMostForAJudge = 256 * kFilterMiB;

// For all the judges together: a part of what a build could spare.
std::uint64_t judging_bytes(const Classifier& model, const Resources& resources) {
  const std::uint64_t least = model.bytes() + kLeastForJudging + kLeastForBuilding;
  const std::uint64_t memory = resources.working_memory();
  if (memory < least) {
    throw MemoryLimitError(fmt::format("--keep-if with this model needs at least --memory {}M",
                                       (least + Resources::kBaseMemory) / kFilterMiB + 1));
  }
  return std::min(kLeastForJudging + (memory - least) / 4,
                  resources.thread_count() * kMostForAJudge);
}

class LabelFilter final : public DocumentFilter {
 public:
  LabelFilter(const KeepIf& rule, const Resources& resources)
      : rule_(rule),
        model_(rule.model),
        judging_bytes_(judging_bytes(model_, resources)),
        judges_(model_, ExampleFormat::kDocuments, judging_bytes_ / resources.thread_count() / 2) {
    model_.require_fit_for(ExampleFormat::kDocuments);
    label_ = model_.number_of(rule.label);
  }

  // By the model's contents, so that it may move but not change.
  std::string flags() const override {
    const std::optional<double> least = rule_.min_probability;
    return fmt::format("--keep-if model-{:016x}:{}{}", model_.checksum(), rule_.label,
                       least ? fmt::format(" --min-probability {}", *least) : "");
  }

  std::uint64_t bytes() const override { return model_.bytes() + judging_bytes_; }

  void apply(DocumentBatch& batch) const override {
    std::vector<bool> is_rejected(batch.size());
    judges_.judge(batch, "", [&](std::uint32_t document, const Verdict& verdict) {
      is_rejected[document] = rule_.min_probability
                                  ? verdict.probabilities[label_] < *rule_.min_probability
                                  : verdict.label != label_;
    });
    batch.remove(is_rejected, reason::kOtherLabel);
  }

 private:
  KeepIf rule_;
  Classifier model_;
  std::uint64_t judging_bytes_;
  JudgePool judges_;
  std::uint32_t label_;
};

}  // namespace

KeepIf KeepIf::parse(const std::string& text) {
  const std::size_t last = text.rfind(':');
  std::size_t colon = text.find(':');
  std::error_code ignored;
  while (colon != last && !std::filesystem::is_regular_file(text.substr(0, colon), ignored)) {
    colon = text.find(':', colon + 1);
  }
  if (colon == kNowhere || colon == 0 || colon + 1 == text.size()) {
    throw UsageError(fmt::format("'{}' is not of the form MODEL:LABEL", text));
  }
  return {text.substr(0, colon), text.substr(colon + 1)};
}

std::shared_ptr<const DocumentFilter> make_label_filter(const KeepIf& rule,
                                                        const Resources& resources) {
  if (const double least = rule.min_probability.value_or(0); !(least >= 0 && least <= 1)) {
    throw UsageError("--min-probability must be from 0 to 1");
  }
  return std::make_shared<LabelFilter>(rule, resources);
}

}  // namespace gpuidx
