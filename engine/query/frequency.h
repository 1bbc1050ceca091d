// How often words and phrases occur, and in how many documents. A query is analyzed as the text
// was, and several tokens are an exact phrase.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/job/gpu_choice.h"
#include "engine/query/open_index.h"
#include "engine/query/phrase_set.h"

namespace gpuidx {

// Every method gives the same answers.
enum class CountMethod : std::uint8_t { kAuto, kLookUp, kScan };

struct FrequencyOptions {
  bool with_examples = false;  // an index of counts only has none
  CountMethod method = CountMethod::kAuto;
};

// Gathers queries, so that one pass can serve as many as fit in memory.
class QueryCounter {
 public:
  explicit QueryCounter(OpenIndex& index, const FrequencyOptions& options = {});

  // Throws FileError for a phrase if the index has counts only.
  void add(std::string_view query);

  // Whether to count before adding more. There is room for the caller's copy of the queries.
  bool full() const;

  // For each query since the last call.
  std::vector<Frequency> count();

  // The passes made so far, and their device.
  std::uint64_t passes() const { return passes_; }
  unsigned pass_threads() const { return pass_threads_; }
  const std::optional<GpuChoice>& device() const { return device_; }

 private:
  std::vector<Frequency> count_phrases();
  std::vector<Frequency> scan();
  void choose_device();

  OpenIndex& index_;
  FrequencyOptions options_;
  std::vector<Frequency> answers_;
  PhraseSet set_;
  std::vector<std::uint32_t> query_of_;  // for each phrase of the set
  std::vector<Symbol> symbols_;
  std::uint64_t bytes_ = 0;
  std::uint64_t passes_ = 0;
  unsigned pass_threads_ = 0;
  std::optional<GpuChoice> device_;
};

std::vector<Frequency> frequencies(OpenIndex& index, std::span<const std::string> queries,
                                   const FrequencyOptions& options = {});

}  // namespace gpuidx
