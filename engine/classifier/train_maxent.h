#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "engine/classifier/examples.h"
#include "engine/job/analyzer_options.h"
#include "engine/pass/document_pass.h"

namespace gpuidx {

struct MaxentIteration {
  std::uint32_t number = 0;   // from 1
  double log_likelihood = 0;  // of the training data, under the weights that it began with
  double accuracy = 0;        // likewise
};

// What is left unset has one default for events, which is OpenNLP's, and another for text.
struct MaxentOptions {
  PassOptions data;  // documents are labelled by read.label_field, or else by "label"
  ExampleFormat format = ExampleFormat::kDocuments;
  std::string output;

  std::uint32_t iterations = 100;
  std::uint32_t cutoff = 1;
  double tolerance = 1e-4;      // stop once an iteration changes the objective by less
  std::optional<double> sigma;  // of a Gaussian prior on each weight; 0 for none
  std::optional<bool> momentum;

  // For text alone. No word is a stop word unless the analyzer's options say so.
  AnalyzerOptions analyzer;
  std::optional<std::uint32_t> ngrams;
  std::optional<TermWeighting> weighting;

  std::function<void(const MaxentIteration&)> on_iteration;  // may throw
};

struct MaxentSummary {
  PassSummary reading;
  std::uint64_t examples = 0;
  std::uint32_t labels = 0;
  std::uint32_t features = 0;
  unsigned threads = 0;
  MaxentIteration last;
  bool converged = false;
};

// Writes the model, or throws and writes nothing: TrainingError if there are no examples, no
// features or just one label, or if training diverges.
GPUIDX_API MaxentSummary train_maxent(const MaxentOptions& options);

// How it reads its data.
ReadOptions training_reading(const MaxentOptions& options);

}  // namespace gpuidx
