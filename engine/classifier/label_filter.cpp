#include "engine/classifier/label_filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <vector>

#include "engine/classifier/classifier.h"
#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kFilterMiB = std::uint64_t{1} << 20;
constexpr std::uint64_t kLeastForBuilding = 24 * kFilterMiB;
constexpr std::uint64_t kLeastForJudging = 4 * kFilterMiB;
constexpr std::uint64_t kMostForAJudge = 256 * kFilterMiB;
// After a batch of more than this, a judge gives its buffers back.
constexpr std::size_t kUsualBatchBytes = 2 * kFilterMiB;

class LabelFilter final : public DocumentFilter {
 public:
  LabelFilter(const KeepIf& rule, const Resources& resources) : rule_(rule), model_(rule.model) {
    model_.require_fit_for(ExampleFormat::kDocuments);
    label_ = model_.number_of(rule.label);
    const std::uint64_t least = model_.bytes() + kLeastForJudging + kLeastForBuilding;
    const std::uint64_t memory = resources.working_memory();
    if (memory < least) {
      throw MemoryLimitError(fmt::format("--keep-if with this model needs at least --memory {}M",
                                         (least + Resources::kBaseMemory) / kFilterMiB + 1));
    }
    const unsigned threads = resources.thread_count();
    judging_bytes_ = std::min(kLeastForJudging + (memory - least) / 4, threads * kMostForAJudge);
    coder_bytes_ = judging_bytes_ / threads / 2;
  }

  // By the model's contents, so that it may move but not change.
  std::string flags() const override {
    const std::optional<double> least = rule_.min_probability;
    return fmt::format("--keep-if model-{:016x}:{}{}", model_.checksum(), rule_.label,
                       least ? fmt::format(" --min-probability {}", *least) : "");
  }

  std::uint64_t bytes() const override { return model_.bytes() + judging_bytes_; }

  void apply(DocumentBatch& batch) const override {
    std::unique_ptr<BatchJudge> judge = take_judge();
    std::vector<bool> is_rejected(batch.size());
    judge->judge(batch, "", [&](std::uint32_t document, const Verdict& verdict) {
      is_rejected[document] = rule_.min_probability
                                  ? verdict.probabilities[label_] < *rule_.min_probability
                                  : verdict.label != label_;
    });
    if (batch.text.size() <= kUsualBatchBytes) {
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(judge));
    }
    judge.reset();
    batch.remove(is_rejected, reason::kOtherLabel);
  }

 private:
  std::unique_ptr<BatchJudge> take_judge() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      return std::make_unique<BatchJudge>(model_, ExampleFormat::kDocuments, coder_bytes_);
    }
    std::unique_ptr<BatchJudge> judge = std::move(idle_.back());
    idle_.pop_back();
    return judge;
  }

  KeepIf rule_;
  Classifier model_;
  std::uint32_t label_;
  std::uint64_t judging_bytes_;
  std::uint64_t coder_bytes_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<BatchJudge>> idle_;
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
