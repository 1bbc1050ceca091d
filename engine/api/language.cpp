#include "engine/api/language.h"

#include "engine/language/scoring.h"

namespace gpuidx {

Rnnlm::Rnnlm(const std::string& path) : model_(std::make_shared<const LanguageModel>(path)) {}

CellKind Rnnlm::cell() const { return model_->shape().cell; }

std::uint32_t Rnnlm::hidden() const { return model_->shape().hidden; }

const StringList& Rnnlm::terms() const { return model_->vocabulary().words(); }

std::vector<TextScore> Rnnlm::score(std::span<const std::string> texts, const Resources& resources,
                                    const std::function<void(std::size_t)>& on_scored) const {
  return score_texts(*model_, texts, resources, on_scored);
}

ScoringSummary Rnnlm::score(const PassOptions& options, const ScoreVisitor& visit) const {
  return score_documents(*model_, options, visit);
}

RnnlmSummary train(const Index& index, const RnnlmOptions& options,
                   const TrainingObserver& observer) {
  return train_rnnlm(index.snapshot(), options, observer);
}

}  // namespace gpuidx
