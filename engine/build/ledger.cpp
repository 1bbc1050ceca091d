#include "engine/build/ledger.h"

#include <fmt/format.h>

#include <ranges>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "engine/build/chunk_feed.h"
#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/document_feed.h"

namespace gpuidx {
namespace {

std::vector<InputFile> list_files(const BuildOptions& options) {
  std::vector<InputFile> files = list_inputs(options.inputs, options.index);
  if (const DocumentFeed* feed = options.feed) {
    files.push_back({.name = feed->name(), .path = feed->name(), .is_stream = true});
  }
  if (files.empty()) throw FileError("the inputs hold no files, and so no documents");
  return files;
}

// Documents with no id are known by their input's name, so a second feed of a name is NAME#2.
void name_apart(InputRecord& fed, std::span<const InputRecord> records) {
  std::unordered_set<std::string_view> taken;
  for (const InputRecord& record : records) {
    if (&record != &fed) taken.insert(record.name);
  }
  for (std::size_t n = 2; taken.contains(fed.name); ++n)
    fed.name = fmt::format("{}#{}", fed.path, n);
}

IndexSettings settings_for(const BuildOptions& options, const Commit& last) {
  if (last.number == 0) return {resolve(options.analyzer), options.counts_only, options.dedup};
  const auto refuse_if = [&](bool differs, std::string_view flag) {
    if (!differs) return;
    throw FileError(
        fmt::format("{}: the index was built without {}; leave it out, or build a new index",
                    options.index, flag));
  };
  refuse_if(options.counts_only && !last.settings.counts_only, "--counts-only");
  refuse_if(options.dedup && !last.settings.dedup, "--dedup");
  if (last.settings.dedup && options.resources.cluster->size() > 1) {
    throw FileError(
        fmt::format("{}: the index was built with --dedup, which works within one process; add to "
                    "it without MPI",
                    options.index));
  }
  IndexSettings settings = last.settings;
  settings.analyzer = resolve(options.analyzer, settings.analyzer, options.index);
  return settings;
}

}  // namespace

Ledger::Ledger(const BuildOptions& options)
    : options_(options),
      files_(list_files(options)),
      writer_(options.index),
      was_complete_(writer_.snapshot().complete()) {}

BuildOrder Ledger::make_order() {
  BuildOrder order{settings_for(options_, snapshot().commit()),
                   InputPlan::make(writer_, files_, options_.shard, to_flags(options_.read))};
  if (options_.feed != nullptr) {
    name_apart(order.plan.records[order.plan.named.back()], order.plan.records);
  }
  for (const std::size_t place : order.plan.named) {
    const InputRecord& input = order.plan.records[place];
    refuse_damage(options_, input, input.account);
  }
  return order;
}

void Ledger::begin(const BuildOrder& order) { writer_.begin(order.plan.records); }

void Ledger::record(const BuildOrder& order, const Addition& addition, NewTier tier) {
  const InputPlan& plan = order.plan;
  const bool is_last = plan.is_done();
  if (is_last) refuse_if_no_documents(plan);
  has_added_ = has_added_ || addition.size.documents > 0;
  if (has_added_ || (is_last && !(was_complete_ && snapshot().inputs() == plan.records))) {
    writer_.commit(order.settings, addition, std::move(tier), plan.records, plan.next_input);
  }
  if (is_last) writer_.end();
}

// A shard may be empty, since the others need not be.
void Ledger::refuse_if_no_documents(const InputPlan& plan) const {
  const BuildSummary all = plan.summary();
  if (all.account.indexed > 0 || all.account.skipped.contains("duplicate")) return;
  if (options_.shard.parts > 1) return;
  std::string message =
      fmt::format("{}: {}", all.files == 1 ? plan.records[plan.named[0]].name : "the inputs",
                  explain_no_documents(all.account, options_.read));
  for (const InputRecord& input : all.damaged | std::views::take(InputAccount::kDamageKept)) {
    message += fmt::format("\n  {}: {}", input.name, input.whole_account().damage[0].message);
  }
  throw FileError(message);
}

}  // namespace gpuidx
