// A trained language model, in a model file (engine/job/model_file.h) with these sections:
//
//   shape     a record: the cell, the number of words, and the hidden units
//   terms     strings: the vocabulary, which is words kFirstWord and after
//   weights   floats, as network_shape.h lays them out
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/job/model_file.h"
#include "engine/language/network_shape.h"
#include "engine/train/vocabulary.h"

namespace gpuidx {

// The word for a term, which may be kUnknownWord.
WordId word_for(const Vocabulary& vocabulary, std::string_view term);

void write_language_model(const AnalyzerSettings& analyzer, const Vocabulary& vocabulary,
                          const NetworkShape& shape, std::span<const float> weights, Output& out);

// Any number of threads may use it at once.
class LanguageModel {
 public:
  // Throws FileError if the file is not a whole language model.
  explicit LanguageModel(const std::string& path);

  const AnalyzerSettings& analyzer() const { return file_.analyzer(); }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  const NetworkShape& shape() const { return shape_; }
  std::span<const float> weights() const { return weights_; }

  // The memory that it holds.
  std::uint64_t bytes() const { return file_.size() + vocabulary_.bytes(); }

 private:
  ModelFile file_;
  Vocabulary vocabulary_;
  NetworkShape shape_{};
  std::span<const float> weights_;
};

}  // namespace gpuidx
