#include "engine/build/build.h"

#include <fmt/format.h>

#include <chrono>
#include <ranges>
#include <utility>

#include "engine/build/chunk_feed.h"
#include "engine/build/device_choice.h"
#include "engine/build/input_plan.h"
#include "engine/build/memory_plan.h"
#include "engine/build/round.h"
#include "engine/build/worker.h"
#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/input_list.h"
#include "kernels/common/parallel.h"
#include "storage/index_writer.h"

namespace gpuidx {
namespace {

constexpr double kLongestCommitSeconds = 1e6;

void check_usage(const BuildOptions& options) {
  if (options.shard.part >= options.shard.parts) {
    throw UsageError("--shard I/N needs an I from 0 to N - 1");
  }
  if (options.dedup && options.shard.parts > 1) {
    throw UsageError("--dedup works within one index, so it cannot go with --shard");
  }
  if (!(options.commit_seconds >= 0 && options.commit_seconds <= kLongestCommitSeconds)) {
    throw UsageError("--commit-every needs a number of seconds from 0 to 1000000");
  }
  validate(options.read);
}

IndexSettings settings_for(const BuildOptions& options, const Commit& last) {
  if (last.number == 0) return {resolve(options.analyzer), options.counts_only, options.dedup};
  const auto refuse_if = [&](bool differs, std::string_view flag) {
    if (!differs) return;
    throw FileError(
        fmt::format("{}: the index was built without {}; leave it out, or build a new "
                    "index",
                    options.index, flag));
  };
  refuse_if(options.counts_only && !last.settings.counts_only, "--counts-only");
  refuse_if(options.dedup && !last.settings.dedup, "--dedup");
  IndexSettings settings = last.settings;
  settings.analyzer = resolve(options.analyzer, settings.analyzer, options.index);
  return settings;
}

class Build {
 public:
  Build(const BuildOptions& options, IndexWriter& writer, std::span<const InputFile> files)
      : options_(options),
        writer_(writer),
        settings_(settings_for(options, writer.snapshot().commit())),
        plan_(InputPlan::make(writer, files, options.shard, to_flags(options.read))),
        device_(choose_device(options.resources, settings_.analyzer, plan_.bytes_to_read)),
        memory_(MemoryPlan::make(options.resources.working_memory() - device_.host_bytes,
                                 options.resources.thread_count(), plan_.records.size(),
                                 settings_.dedup)) {
    if (plan_.bytes_to_read) memory_.fit_to(*plan_.bytes_to_read);
  }

  BuildSummary run() {
    const bool was_complete = writer_.snapshot().complete();
    total_ = writer_.snapshot().commit().size;
    refuse_held_damage();
    writer_.begin(plan_.records);
    ChunkFeed feed(plan_, options_, memory_, /*in_order=*/settings_.dedup);
    std::vector<Worker> workers;
    while (workers.size() < memory_.workers) workers.emplace_back(settings_, memory_, device_);
    for (;;) {
      Addition addition = run_round(feed, workers);
      if (feed.exhausted()) {
        refuse_if_no_documents();
        const bool is_unchanged = was_complete && writer_.snapshot().inputs() == plan_.records;
        if (!is_unchanged) commit(std::move(addition));
        break;
      }
      if (addition.size.documents > 0 || added_.documents > 0) commit(std::move(addition));
    }
    writer_.end();
    return summary();
  }

 private:
  Addition run_round(ChunkFeed& feed, std::vector<Worker>& workers) {
    const std::chrono::duration<double> period(options_.commit_seconds);
    feed.begin_round(ChunkFeed::Clock::now() + duration_cast<ChunkFeed::Clock::duration>(period));
    Round round(writer_, settings_, feed, memory_);
    run_in_parallel(workers.size(), memory_.workers, [&](std::size_t i) { workers[i].run(round); });
    return round.finish();
  }

  void commit(Addition addition) {
    added_ += addition.size;
    total_ += addition.size;
    writer_.commit(settings_, std::move(addition), plan_.records, plan_.next_input,
                   memory_.workers);
  }

  void refuse_held_damage() const {
    for (const std::size_t place : plan_.named) {
      refuse_damage(options_, plan_.records[place], plan_.records[place].account);
    }
  }

  // A shard may be empty, since the others need not be.
  void refuse_if_no_documents() const {
    const BuildSummary all = summary();
    if (all.account.indexed > 0 || all.account.skipped.contains("duplicate")) return;
    if (options_.shard.parts > 1) return;
    std::string message =
        fmt::format("{}: {}", all.files == 1 ? plan_.records[plan_.named[0]].name : "the inputs",
                    explain_no_documents(all.account, options_.read));
    for (const InputRecord& input : all.damaged | std::views::take(InputAccount::kDamageKept)) {
      message += fmt::format("\n  {}: {}", input.name, input.whole_account().damage[0].message);
    }
    throw FileError(message);
  }

  BuildSummary summary() const {
    BuildSummary summary;
    summary.device = device_.name;
    summary.device_warning = device_.warning;
    summary.threads = memory_.workers;
    summary.added = added_;
    summary.total = total_;
    summary.files = plan_.named.size();
    summary.files_held = plan_.named.size() - plan_.to_read.size();
    for (const std::size_t place : plan_.named) {
      const InputAccount account = plan_.records[place].whole_account();
      summary.account += account;
      if (account.damaged > 0) summary.damaged.push_back(plan_.records[place]);
    }
    for (const InputRecord& record : plan_.records) {
      if (!record.finished) summary.unfinished.push_back(record.name);
    }
    return summary;
  }

  const BuildOptions& options_;
  IndexWriter& writer_;
  const IndexSettings settings_;
  InputPlan plan_;
  const DeviceChoice device_;
  MemoryPlan memory_;
  CorpusSize added_;
  CorpusSize total_;
};

}  // namespace

BuildSummary build(const BuildOptions& options) {
  check_usage(options);
  const std::vector<InputFile> files = list_inputs(options.inputs, options.index);
  if (files.empty()) throw FileError("the inputs hold no files, and so no documents");
  IndexWriter writer(options.index);
  try {
    return Build(options, writer, files).run();
  } catch (const DamagedInput&) {
    throw;
  } catch (const FileError&) {  // a refusal: the index is no less complete than it was
    writer.withdraw();
    throw;
  }
}

}  // namespace gpuidx
