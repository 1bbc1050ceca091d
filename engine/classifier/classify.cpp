#include "engine/classifier/classify.h"

#include <deque>
#include <utility>
#include <vector>

#include "engine/classifier/classifier.h"
#include "engine/error.h"
#include "engine/input/account.h"

namespace gpuidx {

PassSummary classify(const Classifier& model, const ClassifyOptions& options,
                     const LabellingVisitor& visit) {
  require_cpu(options.data.resources);
  const ExampleFormat format = options.format.value_or(unlabelled_format(model.settings().format));
  model.require_fit_for(format);
  const std::optional<std::uint32_t> wanted =
      options.label ? std::optional(model.number_of(*options.label)) : std::nullopt;
  PassOptions data = options.data;
  data.read = reading_for(format, data.read);

  const DocumentPass pass(std::move(data), model.bytes(), BatchJudge::bytes_for(model));
  std::deque<BatchJudge> judges;
  while (judges.size() < pass.workers()) judges.emplace_back(model, format, pass.coder_bytes());
  ExampleTally tally;
  PassSummary summary = pass.run([&](unsigned worker, const PassBatch& batch) {
    std::vector<Labelling> labellings;
    labellings.reserve(batch.size());
    judges[worker].judge(batch, batch.input, [&](std::uint32_t document, const Verdict& verdict) {
      const std::uint32_t label = wanted.value_or(verdict.label);
      labellings.push_back({document, label, verdict.probabilities[label]});
    });
    return [&, labellings = std::move(labellings), nameless = judges[worker].without_value()] {
      tally.add(batch, labellings.size(), nameless);
      visit(batch, labellings);
    };
  });
  tally.enter_in(summary.account);
  return summary;
}

void require_cpu(const Resources& resources) {
  if (resources.device != Device::kCuda) return;
  throw UsageError("the classifier runs on the CPU; leave out --device cuda");
}

void ExampleTally::enter_in(InputAccount& account) const {
  account.indexed -= blank_;
  if (blank_ > 0) account.skipped[std::string(reason::kEmpty)] += blank_;
  if (without_value_ > 0) account.repaired[std::string(reason::kNoValue)] += without_value_;
}

}  // namespace gpuidx
