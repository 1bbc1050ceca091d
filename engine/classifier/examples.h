// What a classifier sees of an event or a document. Training, `classify` and `--keep-if` all go
// through here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/export.h"
#include "engine/input/document_batch.h"
#include "engine/input/read_options.h"
#include "storage/analyzer_settings.h"

namespace gpuidx {

class TermCoder;

// All but kDocuments are OpenNLP's, in which a line is a label and then the rest.
enum class ExampleFormat : std::uint8_t { kDocuments, kDoccat, kEvents, kRealEvents };

constexpr bool is_text(ExampleFormat format) { return format <= ExampleFormat::kDoccat; }

// What a model that was trained on this format labels, unless it is told otherwise.
constexpr ExampleFormat unlabelled_format(ExampleFormat trained) {
  return is_text(trained) ? ExampleFormat::kDocuments : trained;
}

// "events", "real-events" or "doccat"; or a name of kFormatNames, which is set in `read`. Throws
// UsageError for any other.
GPUIDX_API ExampleFormat choose_format(std::string_view name, ReadOptions& read);

// Sets the format that an ExampleReader needs its documents read in, and checks the other options.
ReadOptions reading_for(ExampleFormat format, ReadOptions options);

// A feature is known by a 64-bit hash of its name.
using FeatureKey = std::uint64_t;

FeatureKey key_of(std::string_view name);

enum class TermWeighting : std::uint8_t {
  kCount,     // a feature's value is the times that it occurs
  kPresence,  // each distinct feature has the same value, and a document's values sum to 1
};

// The value of each of the `features` that a model knows of one example.
float shared_value(TermWeighting weighting, std::size_t features);

inline constexpr std::uint32_t kLongestNgram = 5;

// How examples become features. A model keeps these for life.
struct FeatureSettings {
  ExampleFormat format = ExampleFormat::kDocuments;  // of the training data
  std::uint32_t ngrams = 1;
  TermWeighting weighting = TermWeighting::kCount;
  AnalyzerSettings analyzer;  // its stop words are left out
};

struct ExampleBatch {
  struct Example {
    std::uint32_t document;  // in the batch
    std::uint32_t end;       // of its keys
    std::string_view label;  // in the batch; empty if it has none
  };

  std::vector<Example> list;
  std::vector<FeatureKey> keys;
  std::vector<float> values;        // beside the keys, or empty if all are 1
  std::uint64_t without_value = 0;  // features of real events with no number after their last =

  std::uint32_t begin_of(std::size_t example) const {
    return example == 0 ? 0 : list[example - 1].end;
  }
};

// Drops the repeats among an example's features, once they are numbered.
class RepeatRemover {
 public:
  // Every feature is below `limit`. Returns how many are left, at the front and in order.
  std::size_t remove_repeats(std::span<std::uint32_t> features, std::size_t limit);

 private:
  std::vector<std::uint64_t> seen_;  // a bit a feature, clear between calls
};

// One thread at a time may use it.
class ExampleReader {
 public:
  // It takes about `memory` bytes, beside some for each byte of the largest batch.
  ExampleReader(const FeatureSettings& settings, ExampleFormat format, std::size_t memory);
  ExampleReader(const ExampleReader&) = delete;
  ExampleReader& operator=(const ExampleReader&) = delete;
  ~ExampleReader();

  // A blank line is no example. Throws FileError, naming `input`, for a line that is not allowed.
  void read(const DocumentBatch& batch, std::string_view input, ExampleBatch& examples);

 private:
  void read_lines(const DocumentBatch& batch, std::string_view input, ExampleBatch& examples);
  void add_ngrams(std::string_view text, const DocumentBatch& batch, ExampleBatch& examples);

  const FeatureSettings& settings_;
  ExampleFormat format_;
  std::size_t most_terms_;
  std::vector<FeatureKey> term_keys_;  // by the coder's codes
  std::unique_ptr<TermCoder> coder_;
  std::string unlabelled_;  // a batch of doccat lines, with the labels blanked
};

}  // namespace gpuidx
