// Perplexities under a trained model. Each line is a sentence, and starts from a fresh state.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/language/language_model.h"
#include "engine/language/text_score.h"

namespace gpuidx {

// Visits each document of the inputs, in order.
ScoringSummary score_documents(const LanguageModel& model, const PassOptions& options,
                               const ScoreVisitor& visit);

// For documents in memory. `on_scored` hears how many are done.
std::vector<TextScore> score_texts(const LanguageModel& model, std::span<const std::string> texts,
                                   const Resources& resources = {},
                                   const std::function<void(std::size_t)>& on_scored = {});

}  // namespace gpuidx
