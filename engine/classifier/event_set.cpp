#include "engine/classifier/event_set.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/error.h"
#include "engine/train/training_run.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kMostNumbered = std::uint64_t{1} << 31;  // examples, and features

constexpr std::size_t kKeysBetweenChecks = 8192;

// A table that grows holds its old slots too for a moment.
std::uint64_t peak_bytes(const KeyTable& table, std::size_t more) {
  const std::uint64_t after = KeyTable::bytes_for(table.size() + more);
  return after > KeyTable::bytes_for(table.size()) ? after / 2 * 3 : after;
}

}  // namespace

void refuse_for_memory(std::uint64_t examples) {
  throw MemoryLimitError(
      fmt::format("the first {} examples and their weights do not fit in memory; raise --memory, "
                  "lower --ngrams, or train on a sample",
                  examples));
}

HashedExamples::HashedExamples(ExampleBatch all) : examples(std::move(all)) {
  hashes.reserve(examples.list.size());
  for (std::size_t i = 0; i < examples.list.size(); ++i) {
    const std::size_t begin = examples.begin_of(i);
    const std::size_t size = examples.list[i].end - begin;
    std::uint64_t hash = key_of(examples.list[i].label);
    hash = XXH3_64bits_withSeed(examples.keys.data() + begin, size * sizeof(FeatureKey), hash);
    if (!examples.values.empty()) {
      hash = XXH3_64bits_withSeed(examples.values.data() + begin, size * sizeof(float), hash);
    }
    hashes.push_back(hash);
  }
}

EventCollector::EventCollector(const FeatureSettings& settings, std::uint64_t memory)
    : weighting_(settings.weighting), memory_(memory) {
  set_.has_values = settings.format == ExampleFormat::kRealEvents;
}

void EventCollector::add(HashedExamples& some) {
  ExampleBatch& examples = some.examples;
  set_.examples += examples.list.size();
  event_numbers_.resize(some.hashes.size());
  number(some.hashes, event_table_, event_numbers_.data());
  set_.events.reserve(event_table_.size());

  // The keys of the new events close up, to be numbered all at once.
  const std::size_t first_event = set_.size;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < examples.list.size(); ++i) {
    MaxentEvent& event = set_.events[event_numbers_[i]];
    if (event.count++ > 0) continue;
    const std::uint32_t begin = examples.begin_of(i);
    event.size = examples.list[i].end - begin;
    event.label = label_number(examples.list[i].label);
    if (kept < begin) {
      std::copy_n(examples.keys.begin() + begin, event.size, examples.keys.begin() + kept);
      if (set_.has_values) {
        std::copy_n(examples.values.begin() + begin, event.size, examples.values.begin() + kept);
      }
    }
    kept += event.size;
  }
  examples.keys.resize(kept);
  set_.size = event_table_.size();
  append_features(examples, first_event);
}

// Numbers the keys in one of the two tables, while there is room.
void EventCollector::number(std::span<const std::uint64_t> keys, KeyTable& table,
                            std::uint32_t* numbers) {
  const KeyTable& other = &table == &event_table_ ? feature_table_ : event_table_;
  for (std::size_t first = 0; first < keys.size(); first += kKeysBetweenChecks) {
    const auto some = keys.subspan(first, std::min(kKeysBetweenChecks, keys.size() - first));
    if (std::max<std::uint64_t>(table.size(), set_.examples) >= kMostNumbered) {
      throw TrainingError("there may be at most 2^31 examples, and as many features");
    }
    if (set_.bytes() + peak_bytes(table, some.size()) + peak_bytes(other, 0) > memory_) {
      refuse_for_memory(set_.examples);
    }
    table.add(some, numbers + first);
  }
}

std::uint32_t EventCollector::label_number(std::string_view label) {
  const std::uint32_t number = labels_.add(label);
  if (number == kMostLabels) {
    throw TrainingError(fmt::format(
        "there are over {} labels, such as '{}'; a line's first word, or the field that "
        "--label-field names, must be its label",
        kMostLabels, label));
  }
  return number;
}

void EventCollector::append_features(const ExampleBatch& examples, std::size_t first_event) {
  const std::size_t count = examples.keys.size();
  std::uint32_t* added = set_.features.reserve(set_.occurrences + count) + set_.occurrences;
  number(examples.keys, feature_table_, added);
  if (set_.has_values) {
    std::copy_n(examples.values.begin(), count,
                set_.values.reserve(set_.occurrences + count) + set_.occurrences);
  }
  if (weighting_ == TermWeighting::kCount) {
    set_.occurrences += count;
    return;
  }
  for (MaxentEvent& event : std::span(&set_.events[first_event], &set_.events[set_.size])) {
    const std::span features(added, event.size);
    added += event.size;
    event.size = repeats_.remove_repeats(features, feature_table_.size());
    std::memmove(&set_.features[set_.occurrences], features.data(), event.size * sizeof *added);
    set_.occurrences += event.size;
  }
}

EventSet EventCollector::finish(std::uint64_t cutoff) && {
  event_table_ = KeyTable();
  set_.labels = labels_.strings();
  set_.keys = std::exchange(feature_table_, KeyTable()).keys();
  if (cutoff > 1) apply_cutoff(cutoff);
  set_.for_each(
      [&](MaxentEvent& event, std::size_t) { event.value = shared_value(weighting_, event.size); });
  const std::size_t end = set_.occurrences;
  std::fill_n(set_.features.reserve(end + kFeaturesAhead) + end, kFeaturesAhead, 0);
  return std::move(set_);
}

void EventCollector::apply_cutoff(std::uint64_t cutoff) {
  std::vector<std::uint64_t> counts(set_.keys.size());
  set_.for_each([&](const MaxentEvent& event, std::size_t first) {
    for (std::size_t at = first; at < first + event.size; ++at) {
      counts[set_.features[at]] += event.count;
    }
  });
  std::vector<std::uint32_t> renumbered(counts.size(), KeyTable::kAbsent);
  std::vector<FeatureKey> keys;
  for (std::size_t feature = 0; feature < counts.size(); ++feature) {
    if (counts[feature] < cutoff) continue;
    renumbered[feature] = keys.size();
    keys.push_back(set_.keys[feature]);
  }
  set_.keys = std::move(keys);

  std::size_t kept = 0;
  set_.for_each([&](MaxentEvent& event, std::size_t first) {
    const std::size_t kept_before = kept;
    for (std::size_t at = first; at < first + event.size; ++at) {
      const std::uint32_t feature = renumbered[set_.features[at]];
      set_.features[kept] = feature;
      if (set_.has_values) set_.values[kept] = set_.values[at];
      kept += feature != KeyTable::kAbsent ? 1 : 0;
    }
    event.size = kept - kept_before;
  });
  set_.dropped = set_.occurrences - kept;
  set_.occurrences = kept;
}

}  // namespace gpuidx
