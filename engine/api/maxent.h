#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classifier/classify.h"
#include "engine/classifier/label_filter.h"
#include "engine/classifier/train_maxent.h"
#include "engine/export.h"
#include "engine/input/document_feed.h"

namespace gpuidx {

// A model from train_maxent(), which never changes. Copies share it, and any thread may use them.
class GPUIDX_API Maxent {
 public:
  explicit Maxent(const std::string& path, const Resources& resources = {});

  const StringList& labels() const;
  ExampleFormat trained_on() const;
  const Resources& resources() const;

  // A row for each example, with each label's probability. An example is a text, or for a model of
  // events the features of one, as a line of the kind that it was trained on has them.
  std::vector<double> probabilities(std::span<const std::string_view> examples) const;

  // Of files. The resources are the options'.
  PassSummary classify(const ClassifyOptions& options, const LabellingVisitor& visit) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

// Trains on what `produce` adds, as build_from() builds: documents with labels, or whole lines if
// the options name one of OpenNLP's formats.
GPUIDX_API MaxentSummary train_maxent_from(const std::string& name, MaxentOptions options,
                                           const std::function<void(DocumentFeed&)>& produce);

}  // namespace gpuidx
