#include "engine/language/language_model.h"

#include <tuple>

namespace gpuidx {
namespace {

constexpr ModelKind kLanguageModelKind{"rnnlm", 1};

using ShapeRecord = std::tuple<CellKind, std::uint32_t, std::uint32_t>;

}  // namespace

WordId word_for(const Vocabulary& vocabulary, std::string_view term) {
  const std::optional<WordId> found = vocabulary.find(term);
  return found ? kFirstWord + *found : kUnknownWord;
}

void write_language_model(const AnalyzerSettings& analyzer, const Vocabulary& vocabulary,
                          const NetworkShape& shape, std::span<const float> weights, Output& out) {
  ModelWriter writer(kLanguageModelKind, analyzer);
  writer.add_record("shape", ShapeRecord(shape.cell, shape.words, shape.hidden));
  writer.add_strings("terms", vocabulary.words());
  writer.add_array("weights", weights);
  writer.write(out);
}

LanguageModel::LanguageModel(const std::string& path)
    : file_(path, kLanguageModelKind), weights_(file_.array<float>("weights")) {
  std::tie(shape_.cell, shape_.words, shape_.hidden) = file_.record<ShapeRecord>("shape");
  const StringList terms = file_.strings("terms");
  for (std::uint32_t i = 0; i < terms.size(); ++i) file_.require(vocabulary_.add(terms[i], 0));
  file_.require(shape_.cell <= CellKind::kLstm && shape_.words == kFirstWord + terms.size() &&
                shape_.hidden > 0 && shape_.hidden <= NetworkShape::kMostHidden &&
                weights_.size() == shape_.floats());
}

}  // namespace gpuidx
