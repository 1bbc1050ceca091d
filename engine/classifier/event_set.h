#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/classifier/examples.h"
#include "engine/query/string_set.h"
#include "kernels/common/string_list.h"
#include "kernels/cpu/gis_steps.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/key_table.h"

namespace gpuidx {

inline constexpr std::uint32_t kMostLabels = 10'000;

// Training data in memory. Equal examples are one event with a count. Labels and features are
// numbered as they first appear, so the set depends on the input alone.
struct EventSet {
  StringList labels;
  std::vector<FeatureKey> keys;  // by feature
  std::uint64_t examples = 0;    // the sum of the events' counts

  std::size_t size = 0;
  HugeArray<MaxentEvent> events;
  std::size_t occurrences = 0;
  std::size_t dropped = 0;  // occurrences that the cutoff took, whose memory is still held
  HugeArray<std::uint32_t> features;
  bool has_values = false;
  HugeArray<float> values;

  std::uint64_t bytes() const {
    return keys.size() * sizeof(FeatureKey) + size * sizeof(MaxentEvent) +
           (occurrences + dropped) * (sizeof(std::uint32_t) + (has_values ? sizeof(float) : 0));
  }

  // Calls visit(event, place of its first feature) for each.
  void for_each(auto visit) const {
    std::size_t first = 0;
    for (MaxentEvent& event : std::span(events.data(), size)) {
      const std::size_t next = first + event.size;
      visit(event, first);
      first = next;
    }
  }

  double value_at(const MaxentEvent& event, std::size_t place) const {
    return has_values ? values[place] : event.value;
  }
};

// Labelled examples, with a hash of each. Any thread may make them.
struct HashedExamples {
  explicit HashedExamples(ExampleBatch all);

  ExampleBatch examples;
  std::vector<std::uint64_t> hashes;
};

class EventCollector {
 public:
  EventCollector(const FeatureSettings& settings, std::uint64_t memory);

  // Throws MemoryLimitError, or TrainingError past kMostLabels.
  void add(HashedExamples& some);

  // Leaves out the features that occur less than `cutoff` times, over all labels.
  EventSet finish(std::uint64_t cutoff) &&;

 private:
  void number(std::span<const std::uint64_t> keys, KeyTable& table, std::uint32_t* numbers);
  std::uint32_t label_number(std::string_view label);
  void append_features(const ExampleBatch& examples, std::size_t first_event);
  void apply_cutoff(std::uint64_t cutoff);

  TermWeighting weighting_;
  std::uint64_t memory_;
  EventSet set_;
  StringSet labels_;
  KeyTable event_table_;
  KeyTable feature_table_;
  RepeatRemover repeats_;
  std::vector<std::uint32_t> event_numbers_;
};

// The error for training data that does not fit.
[[noreturn]] void refuse_for_memory(std::uint64_t examples);

}  // namespace gpuidx
