#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/classifier/examples.h"
#include "engine/pass/document_pass.h"

namespace gpuidx {

class Classifier;

struct ClassifyOptions {
  PassOptions data;
  // By default documents, or events of the kind that the model was trained on.
  std::optional<ExampleFormat> format;
  std::optional<std::string> label;  // answer for this one, and not for the likeliest
};

struct Labelling {
  std::uint32_t document;  // in its batch
  std::uint32_t label;
  double probability;
};

using LabellingVisitor = std::function<void(const PassBatch&, std::span<const Labelling>)>;

// Labels every example, and calls `visit` in the order of the input, one call at a time.
PassSummary classify(const Classifier& model, const ClassifyOptions& options,
                     const LabellingVisitor& visit);

// Throws UsageError if the resources ask for a GPU.
void require_cpu(const Resources& resources);

// What a pass's account does not know, since it shows only when documents become examples.
class ExampleTally {
 public:
  void add(const DocumentBatch& batch, std::size_t examples, std::uint64_t without_value) {
    blank_ += batch.size() - examples;
    without_value_ += without_value;
  }

  void enter_in(InputAccount& account) const;

 private:
  std::uint64_t blank_ = 0;
  std::uint64_t without_value_ = 0;
};

}  // namespace gpuidx
