#include "engine/build/build.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "engine/build/chunk_feed.h"
#include "engine/build/device_choice.h"
#include "engine/build/file_dealer.h"
#include "engine/build/ledger.h"
#include "engine/build/memory_plan.h"
#include "engine/build/round.h"
#include "engine/build/tier_writer.h"
#include "engine/build/worker.h"
#include "engine/cluster/exchange.h"
#include "engine/error.h"
#include "engine/input/document_filter.h"
#include "kernels/common/parallel.h"
#include "kernels/common/waiting.h"
#include "storage/index_error.h"

namespace gpuidx {
namespace {

using Clock = ChunkFeed::Clock;
using Seconds = std::chrono::duration<double>;

constexpr double kLongestCommitSeconds = 1e6;

// By default a round takes many times as long as the last commit, in which all others waited.
constexpr double kRoundPerCommit = 50;
constexpr double kShortestRoundSeconds = 30;
constexpr double kLongestRoundSeconds = 900;

void check_usage(const BuildOptions& options) {
  if (options.shard.part >= options.shard.parts) {
    throw UsageError("--shard I/N needs an I from 0 to N - 1");
  }
  if (options.dedup && options.shard.parts > 1) {
    throw UsageError("--dedup works within one index, so it cannot go with --shard");
  }
  if (options.dedup && options.resources.cluster->size() > 1) {
    throw UsageError("--dedup works within one process, so it cannot go with MPI");
  }
  if (const double seconds = options.commit_seconds.value_or(0);
      !(seconds >= 0 && seconds <= kLongestCommitSeconds)) {
    throw UsageError("--commit-every needs a number of seconds from 0 to 1000000");
  }
  validate(options.read);
}

std::uint64_t memory_for_indexing(const BuildOptions& options, const DeviceChoice& device) {
  const std::uint64_t memory = options.resources.working_memory() - device.host_bytes;
  return memory - std::min(memory, options.read.filter ? options.read.filter->bytes() : 0);
}

// One rank's part in a build. In each round every rank indexes the files that it is dealt, all sum
// the new terms together, and the first commits.
class Build {
 public:
  // Only the first rank has a ledger.
  Build(const BuildOptions& options, Ledger* ledger, Clock::time_point start)
      : options_(options),
        cluster_(*options.resources.cluster),
        ledger_(ledger),
        order_(receive_order()),
        alone_(Clock::now() - start),
        device_(choose_device(options.resources, order_.settings.analyzer, bytes_a_rank())),
        memory_(MemoryPlan::make(memory_for_indexing(options, device_),
                                 options.resources.thread_count(), order_.plan.records.size(),
                                 order_.settings.dedup)),
        staging_(options.index),
        tiers_(cluster_, memory_.workers, staging_),
        dealer_(order_.plan, cluster_.size()) {
    if (const auto bytes = bytes_a_rank()) memory_.fit_to(*bytes);
  }

  BuildSummary run() {
    CorpusSize total = snapshot().commit().size;
    on_first_rank([&] { ledger_->begin(order_); });

    ChunkFeed feed(order_.plan, options_, memory_, /*in_order=*/order_.settings.dedup);
    std::vector<Worker> workers;
    while (workers.size() < memory_.workers) {
      workers.emplace_back(order_.settings, memory_, device_);
    }
    CorpusSize added;
    do {
      const Addition addition = join(gather(cluster_, run_round(feed, workers)), feed);
      if (ledger_ != nullptr) ledger_->expect(addition);
      NewTier tier =
          tiers_.write(snapshot(), tiers_.open(addition.terms), tiers_.open(addition.hashes));
      sync_.wait();
      on_first_rank([&] {
        ledger_->record(order_, addition, std::move(tier));
        if (!order_.plan.is_done()) ledger_->snapshot();  // opening it is part of a commit's cost
      });
      added += addition.size;
    } while (!order_.plan.is_done());

    BuildSummary summary = order_.plan.summary();
    summary.added = added;
    summary.total = total += added;
    summary.serial_seconds = alone_.count();
    const Crew mine{device_.name, device_.warning(), memory_.workers};
    for (const Crew& crew : gather(cluster_, mine)) add_crew(summary, crew);
    return summary;
  }

 private:
  BuildOrder receive_order() const {
    BuildOrder order = ledger_ != nullptr ? ledger_->make_order() : BuildOrder{};
    share(cluster_, order);
    return order;
  }

  std::optional<std::uint64_t> bytes_a_rank() const {
    const std::optional<std::uint64_t> bytes = order_.plan.bytes_to_read();
    return bytes ? std::optional(*bytes / cluster_.size()) : std::nullopt;
  }

  const Snapshot& snapshot() {
    if (ledger_ != nullptr) return ledger_->snapshot();
    try {
      return snapshot_ ? *snapshot_ : snapshot_.emplace(options_.index);
    } catch (const IndexError& error) {
      throw IndexError(std::string("the index must be on storage that all ranks share: ") +
                       error.what());
    }
  }

  // The others let go of the index first, or it could not drop the tiers that they have read.
  template <class Step>
  void on_first_rank(const Step& step) {
    snapshot_.reset();
    cluster_.wait_for_all();
    const Clock::time_point start = Clock::now();
    if (ledger_ != nullptr) step();
    cluster_.wait_for_all();
    last_alone_ = Clock::now() - start;
    alone_ += last_alone_;
  }

  RoundReport run_round(ChunkFeed& feed, std::vector<Worker>& workers) {
    const double usual = std::clamp(kRoundPerCommit * last_alone_.count(), kShortestRoundSeconds,
                                    kLongestRoundSeconds);
    const auto period =
        duration_cast<Clock::duration>(Seconds(options_.commit_seconds.value_or(usual)));
    feed.begin_round(dealer_.hand_of(cluster_.rank()), Clock::now() + period);
    Round round(staging_, sync_, order_.settings, feed);
    if (order_.settings.dedup) round.drop_duplicates(snapshot(), memory_);
    try {
      const bool has_pipe = options_.feed == nullptr && !order_.plan.bytes_to_read();
      run_watching(has_pipe, [&] {
        run_in_parallel(workers.size(), memory_.workers,
                        [&](std::size_t i) { workers[i].run(round); });
      });
    } catch (const DamagedInput&) {
      throw;
    } catch (const FileError& error) {
      if (cluster_.is_first()) throw;
      RoundReport refused;
      refused.refusal = error.what();
      return refused;
    }
    RoundReport report{round.finish(), feed.places(), {}, feed.open_bytes(), feed.progress(), {}};
    if (cluster_.size() == 1) return report;
    for (const std::size_t place : report.places) {
      report.records.push_back(order_.plan.records[place]);
    }
    return report;
  }

  // Brings this rank's plan up to date with all the others' work.
  Addition join(std::vector<RoundReport> reports, ChunkFeed& feed) {
    Addition all;
    BuildProgress elsewhere;
    for (unsigned rank = 0; rank < reports.size(); ++rank) {
      RoundReport& report = reports[rank];
      if (!report.refusal.empty()) throw FileError(report.refusal);
      all.append(report.addition);
      dealer_.note(rank, report.places, report.open_bytes);
      if (rank == cluster_.rank()) continue;
      for (std::size_t i = 0; i < report.places.size(); ++i) {
        order_.plan.records[report.places[i]] = std::move(report.records[i]);
      }
      elsewhere.stored_bytes += report.progress.stored_bytes;
      elsewhere.documents += report.progress.documents;
    }
    feed.set_progress_elsewhere(elsewhere);
    return all;
  }

  static void add_crew(BuildSummary& summary, const Crew& crew) {
    if (summary.device.find(crew.device) == std::string::npos) {
      summary.device += (summary.device.empty() ? "" : " and ") + crew.device;
    }
    if (summary.device_warning.empty()) summary.device_warning = crew.device_warning;
    summary.threads += crew.threads;
    ++summary.ranks;
  }

  const BuildOptions& options_;
  Cluster& cluster_;
  Ledger* ledger_;
  BuildOrder order_;
  Seconds alone_;  // in which only the first rank could work
  Seconds last_alone_{};
  const DeviceChoice device_;
  MemoryPlan memory_;
  Staging staging_;
  BackgroundSync sync_;
  TierWriter tiers_;
  FileDealer dealer_;
  std::optional<Snapshot> snapshot_;  // of a rank without a ledger
};

}  // namespace

BuildSummary build(const BuildOptions& options) {
  check_usage(options);
  const Clock::time_point start = Clock::now();
  if (!options.resources.cluster->is_first()) return Build(options, nullptr, start).run();
  Ledger ledger(options);
  try {
    return Build(options, &ledger, start).run();
  } catch (const DamagedInput&) {
    throw;
  } catch (const FileError&) {
    ledger.withdraw();
    throw;
  }
}

}  // namespace gpuidx
