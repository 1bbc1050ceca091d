// A maximum entropy model, and its file's sections:
//
//   features   record: the training data's format, the longest n-gram, the weighting
//   labels     strings, in order of first appearance
//   keys       u64 for each feature
//   starts     u32 for each feature and one more; these two are empty for up to four labels,
//   label_of   u16 for each weight                which have a weight in every row
//   weights    f64
//   prior      f64 for each label   these two under kPresence alone: see TextPrior
//   evidence   record: a u32
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classifier/examples.h"
#include "engine/job/model_file.h"
#include "kernels/cpu/key_table.h"
#include "kernels/cpu/maxent_rows.h"

namespace gpuidx {

// What a model of presences falls back on, as far as it does not know a text.
struct TextPrior {
  std::vector<double> scores;       // the log of each label's share of the examples
  std::uint32_t full_evidence = 1;  // a text with fewer known features says that much less
};

void write_classifier(Output& out, const FeatureSettings& settings, const StringList& labels,
                      std::span<const FeatureKey> keys, const MaxentRows& rows,
                      std::span<const double> weights, const TextPrior& prior);

// It never changes, so any thread may use it.
class Classifier {
 public:
  // Throws FileError.
  explicit Classifier(const std::string& path);

  const FeatureSettings& settings() const { return settings_; }
  const StringList& labels() const { return labels_; }
  std::uint32_t features() const { return table_.size(); }
  std::uint64_t checksum() const { return file_.checksum(); }
  std::uint64_t bytes() const { return file_.size() + KeyTable::bytes_for(features()); }

  // Throws UsageError, listing the labels, if this is none of them.
  std::uint32_t number_of(std::string_view label) const;

  // Throws UsageError for text if the model was trained on events, and the other way round.
  void require_fit_for(ExampleFormat format) const;

 private:
  friend class Judge;

  void check_rows(std::size_t features) const;
  void read_prior();

  ModelFile file_;
  FeatureSettings settings_;
  StringList labels_;
  KeyTable table_;
  MaxentRows rows_;
  std::span<const double> weights_;
  TextPrior prior_;
};

struct Verdict {
  std::uint32_t label;                    // the likeliest; of several, the first that training saw
  std::span<const double> probabilities;  // of each label
};

// Applies a classifier. One thread at a time may use it.
class Judge {
 public:
  explicit Judge(const Classifier& model)
      : model_(model), scores_(model.labels().size()), biases_(scores_.size()) {}

  // Calls visit(example, verdict) for each in order. A verdict lasts for its call.
  void judge(const ExampleBatch& examples, auto visit) {
    features_.resize(examples.keys.size());
    model_.table_.find(examples.keys, features_.data());
    for (std::size_t i = 0; i < examples.list.size(); ++i) {
      visit(examples.list[i], verdict_on(examples, i));
    }
  }

 private:
  Verdict verdict_on(const ExampleBatch& examples, std::size_t example);
  void sum_weights(std::span<const std::uint32_t> features, const float* values,
                   std::span<double> sums) const;
  void score_presences(std::span<std::uint32_t> features);

  const Classifier& model_;
  std::vector<std::uint32_t> features_;
  RepeatRemover repeats_;
  std::vector<double> scores_;
  std::vector<double> biases_;
};

// The same for documents as they were read.
class BatchJudge {
 public:
  // What it takes beside `memory`, which is as for an ExampleReader.
  static std::uint64_t bytes_for(const Classifier& model) { return model.features() / 8; }

  BatchJudge(const Classifier& model, ExampleFormat format, std::size_t memory)
      : reader_(model.settings(), format, memory), judge_(model) {}

  // Calls visit(document, verdict) for each that is an example. `input` is for messages.
  void judge(const DocumentBatch& batch, std::string_view input, auto visit) {
    reader_.read(batch, input, examples_);
    judge_.judge(examples_, [&](const ExampleBatch::Example& example, const Verdict& verdict) {
      visit(example.document, verdict);
    });
  }

  // Of the last batch.
  std::uint64_t without_value() const { return examples_.without_value; }

 private:
  ExampleReader reader_;
  ExampleBatch examples_;
  Judge judge_;
};

}  // namespace gpuidx
