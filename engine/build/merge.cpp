#include "engine/build/merge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>
#include <vector>

#include "engine/build/tier_writer.h"
#include "engine/error.h"
#include "engine/job/analyzer_options.h"
#include "storage/index_writer.h"
#include "storage/snapshot.h"
#include "storage/term_merge.h"

namespace gpuidx {
namespace {

// Sources' totals are summed a few at a time, since each keeps files open until then.
constexpr std::size_t kSourcesOpenAtOnce = 8;
constexpr std::uint64_t kMergeThreadBytes = std::uint64_t{8} << 20;

// What the merged index will be, built up and checked an index at a time.
class Union {
 public:
  // Returns what must be added to the index's input numbers.
  std::uint64_t add(const Snapshot& index) {
    check_settings(index);
    std::vector<InputRecord> inputs = index.inputs();
    check_not_held(inputs, index.folder());
    if (inputs.empty()) return base_;
    // The shards of one list know its length and have numbers that interleave, and they keep them.
    // Other indexes follow.
    const auto is_taken = [&](const InputRecord& input) {
      return inputs_.contains(base_ + input.number);
    };
    const bool has_same_length = base_ + index.commit().next_input == next_input_;
    if (!has_same_length || std::ranges::any_of(inputs, is_taken)) base_ = next_input_;
    next_input_ = base_ + index.commit().next_input;
    for (InputRecord& input : inputs) {
      input.number += base_;
      inputs_.emplace(input.number, std::move(input));
    }
    return base_;
  }

  const IndexSettings& settings() const { return settings_; }
  std::uint64_t next_input() const { return next_input_; }

  std::vector<InputRecord> inputs() const {
    std::vector<InputRecord> list;
    list.reserve(inputs_.size());
    for (const auto& [number, input] : inputs_) list.push_back(input);
    return list;
  }

 private:
  void check_settings(const Snapshot& index) {
    const IndexSettings& settings = index.commit().settings;
    const std::string name = index.folder();
    if (settings.dedup) {
      throw FileError(
          fmt::format("{}: it was built with --dedup, which works within one index; "
                      "add to it with `gpuidx build`",
                      name));
    }
    if (first_.empty()) {
      first_ = name;
      settings_ = settings;
    }
    if (settings == settings_) return;
    const std::string difference = describe_difference(settings_.analyzer, settings.analyzer);
    throw FileError(fmt::format("{} and {} cannot be merged, as they differ in {}", first_, name,
                                difference.empty() ? "--counts-only" : difference));
  }

  // A pipe has no path that lasts, so its bytes identify it; and one index may hold two alike.
  void check_not_held(std::span<const InputRecord> inputs, const std::string& index) {
    const auto identity = [](const InputRecord& input) {
      return input.is_stream ? fmt::to_string(fmt::join(input.position.hash, " ")) : input.path;
    };
    for (const InputRecord& input : inputs) {
      if (const auto held = holders_.find(identity(input)); held != holders_.end()) {
        throw FileError(fmt::format("{} and {} both hold {}, which would be counted twice",
                                    held->second, index, input.path));
      }
    }
    for (const InputRecord& input : inputs) holders_.emplace(identity(input), index);
  }

  std::string first_;
  IndexSettings settings_;
  std::map<std::uint64_t, InputRecord> inputs_;
  std::map<std::string, std::string> holders_;  // the index that holds each input
  std::uint64_t base_ = 0;
  std::uint64_t next_input_ = 0;
};

Snapshot open_complete(const std::string& source) {
  Snapshot index(source);
  if (index.complete()) return index;
  throw FileError(fmt::format("{}: the index is incomplete; run its build again first", source));
}

using HeldInputs = std::set<std::pair<std::string, Hash128>>;

// What an interrupted merge may have got as far as committing.
HeldInputs held_if_interrupted(const Snapshot& target) {
  HeldInputs held;
  if (target.complete()) return held;
  for (const InputRecord& input : target.inputs()) held.emplace(input.path, input.position.hash);
  return held;
}

bool was_merged(const Snapshot& source, const HeldInputs& held) {
  const auto is_held = [&](const InputRecord& input) {
    return held.contains({input.path, input.position.hash});
  };
  return !held.empty() && std::ranges::all_of(source.inputs(), is_held);
}

}  // namespace

CorpusSize merge(std::span<const std::string> sources, const std::string& target,
                 const Resources& resources) {
  for (const std::string& source : sources) {
    std::error_code ignored;
    if (std::filesystem::equivalent(source, target, ignored)) {
      throw UsageError(fmt::format("{} is the target, so leave it out of the sources", source));
    }
  }
  const unsigned threads = resources.threads_within(kMergeThreadBytes);
  IndexWriter writer(target);
  if (!writer.planned().empty()) {
    throw FileError(
        fmt::format("{}: its last build was interrupted; run that again first", target));
  }
  Union all;
  if (writer.snapshot().commit().number != 0) all.add(writer.snapshot());

  const HeldInputs held = held_if_interrupted(writer.snapshot());
  Addition addition;
  std::vector<TermTable> totals;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Snapshot source = open_complete(sources[i]);
    if (was_merged(source, held)) continue;
    addition.borrow_segments(source, all.add(source), writer.staging());
    std::ranges::copy(source.totals(), std::back_inserter(totals));
    if ((i + 1) % kSourcesOpenAtOnce == 0) {
      if (size_of(totals) > 0) addition.terms.push_back(sum_terms(totals, writer.staging()));
      totals.clear();
    }
  }

  writer.begin();
  const TierWriter tiers(Cluster::alone(), threads, writer.staging());
  std::ranges::move(tiers.open(addition.terms), std::back_inserter(totals));
  NewTier tier = tiers.write(writer.snapshot(), std::move(totals));

  writer.commit(all.settings(), addition, std::move(tier), all.inputs(), all.next_input());
  writer.end();
  return writer.snapshot().commit().size;
}

}  // namespace gpuidx
