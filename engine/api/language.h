#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/api/index.h"
#include "engine/export.h"
#include "engine/language/rnnlm.h"
#include "engine/language/text_score.h"

namespace gpuidx {

class LanguageModel;

// A trained language model, which never changes. Copies share it, and any thread may use it.
class GPUIDX_API Rnnlm {
 public:
  explicit Rnnlm(const std::string& path);

  CellKind cell() const;
  std::uint32_t hidden() const;
  const StringList& terms() const;

  // Each text is a document, and each of its lines a sentence. `on_scored` hears how many are done.
  std::vector<TextScore> score(std::span<const std::string> texts, const Resources& resources = {},
                               const std::function<void(std::size_t)>& on_scored = {}) const;

  // Visits each document of the options' inputs, in order, as `gpuidx score` does.
  ScoringSummary score(const PassOptions& options, const ScoreVisitor& visit) const;

 private:
  std::shared_ptr<const LanguageModel> model_;
};

// Writes the model to the options' output. Its resources are the options', not the index's.
GPUIDX_API RnnlmSummary train(const Index& index, const RnnlmOptions& options,
                              const TrainingObserver& observer = {});

}  // namespace gpuidx
