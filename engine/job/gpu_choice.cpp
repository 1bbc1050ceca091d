#include "engine/job/gpu_choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/cluster/exchange.h"
#include "engine/error.h"

namespace gpuidx {
namespace {

// Of the host's memory. An estimate, not yet measured on a GPU.
constexpr std::uint64_t kDriverBytes = std::uint64_t{512} << 20;

std::string list_ordinals(const std::vector<Gpu>& gpus) {
  std::vector<int> ordinals;
  for (const Gpu& gpu : gpus) ordinals.push_back(gpu.ordinal);
  return fmt::format("{}", fmt::join(ordinals, ","));
}

// Leaves those that were named, in that order.
void keep_named(std::vector<Gpu>& gpus, const std::vector<int>& named) {
  std::vector<Gpu> kept;
  for (const int ordinal : named) {
    const auto gpu = std::ranges::find(gpus, ordinal, &Gpu::ordinal);
    if (gpu == gpus.end()) {
      throw DeviceError(
          fmt::format("--gpus: there is no GPU {} to use, only {}", ordinal, list_ordinals(gpus)));
    }
    if (std::ranges::count(named, ordinal) > 1) {
      throw UsageError(fmt::format("--gpus names GPU {} twice", ordinal));
    }
    kept.push_back(*gpu);
  }
  gpus = std::move(kept);
}

// This rank's place among those that may use the same GPUs. A scheduler may give each its own.
Cluster::Place place_among_sharers(const Resources& resources, bool wants_gpus) {
  Cluster& cluster = *resources.cluster;
  if (cluster.size() == 1) return {};
  std::string uuids;
  if (wants_gpus) {
    find_gpus([&](std::vector<Gpu>& gpus) {
      if (!resources.gpus.empty()) keep_named(gpus, resources.gpus);
      for (const Gpu& gpu : std::exchange(gpus, {})) uuids += gpu.uuid;
    });
  }
  const std::vector<std::string> all = cluster.all_gather(uuids);
  return {
      .rank = static_cast<unsigned>(std::count(all.begin(), all.begin() + cluster.rank(), uuids)),
      .size = static_cast<unsigned>(std::ranges::count(all, uuids))};
}

// Deals the GPUs to the ranks that may use them, or the ranks to the GPUs if they are more. Returns
// the number of ranks that have this one's.
unsigned keep_share_of_rank(std::vector<Gpu>& gpus, const Cluster::Place& place) {
  const auto hands = std::min<unsigned>(place.size, gpus.size());
  const unsigned hand = place.rank % hands;
  std::vector<Gpu> kept;
  for (std::size_t i = hand; i < gpus.size(); i += hands) kept.push_back(gpus[i]);
  gpus = std::move(kept);
  return (place.size - hand + hands - 1) / hands;
}

// The slowest rank sets the pace, and only the first is heard. So all learn of any without a GPU.
std::string note_on_cpu_ranks(Cluster& cluster, const GpuSet& mine) {
  const auto all = gather(cluster, std::pair(mine.gpus.empty(), mine.warning));
  const auto is_on_cpu = [](const auto& rank) { return rank.first; };
  const auto on_cpu = std::ranges::count_if(all, is_on_cpu);
  if (on_cpu == 0 || on_cpu == std::ssize(all)) return "";
  const auto first = std::ranges::find_if(all, is_on_cpu);
  return join_notes(fmt::format("{} of the {} ranks work on the CPU, such as rank {}", on_cpu,
                                all.size(), first - all.begin()),
                    first == all.begin() ? "" : first->second);
}

GpuSet choose_up_to(unsigned most, const Resources& resources, bool repays, const GpuCheck& check) {
  const bool are_named = !resources.gpus.empty();
  if (are_named && resources.device == Device::kCpu) {
    throw UsageError("--gpus cannot go with --device cpu");
  }
  const bool demanded = are_named || resources.device == Device::kCuda;
  const bool wants_gpus = demanded || (resources.device != Device::kCpu && repays);
  const Cluster::Place place = place_among_sharers(resources, wants_gpus);
  if (!wants_gpus) return {};

  GpuSet chosen;
  std::size_t wanted = 0;
  GpuSearch search = find_gpus([&](std::vector<Gpu>& gpus) {
    if (are_named) keep_named(gpus, resources.gpus);
    chosen.sharers = keep_share_of_rank(gpus, place);
    wanted = gpus.size();
  });
  if (are_named && (search.gpus.empty() || search.gpus.size() < wanted)) {
    throw DeviceError(fmt::format("--gpus: {}", search.why_none));
  }
  if (demanded && search.gpus.empty()) {
    throw DeviceError(fmt::format("--device cuda: {}; use --device cpu", search.why_none));
  }

  std::ranges::stable_sort(search.gpus, std::greater(), &Gpu::free_bytes);
  for (const Gpu& gpu : search.gpus) {
    if (chosen.gpus.size() == most) break;
    try {
      const std::uint64_t needed = 2 * (chosen.host_bytes + kDriverBytes);
      if (resources.working_memory() < needed) {
        throw DeviceError(fmt::format("work on {} needs a --memory of more than {}G",
                                      chosen.gpus.empty() ? "a GPU" : "another GPU", needed >> 30));
      }
      check({gpu.ordinal, gpu.name, gpu.free_bytes / chosen.sharers});
      chosen.gpus.push_back(gpu);
      chosen.host_bytes += kDriverBytes;
    } catch (const DeviceError& error) {
      if (are_named || (demanded && chosen.gpus.empty() && &gpu == &search.gpus.back())) throw;
      chosen.warning = join_notes(chosen.warning, fmt::format("not using GPU {}, the {}: {}",
                                                              gpu.ordinal, gpu.name, error.what()));
    }
  }
  std::ranges::sort(chosen.gpus, {}, &Gpu::ordinal);
  return chosen;
}

}  // namespace

std::string join_notes(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "; ") + second;
}

std::string GpuSet::name() const {
  if (gpus.size() <= 1) return gpus.empty() ? "CPU" : gpus.front().name;
  std::set<std::string> models;
  for (const Gpu& gpu : gpus) models.insert(gpu.name);
  return fmt::format("GPUs {} ({})", list_ordinals(gpus), fmt::join(models, ", "));
}

GpuSet choose_gpus(const Resources& resources, bool repays, const GpuCheck& check) {
  // Each GPU needs a thread, and a launcher may have bound this rank to one core.
  const unsigned threads = resources.thread_count();
  GpuSet chosen = choose_up_to(threads, resources, repays, check);
  if (resources.gpus.size() / resources.cluster->place().local_size > threads) {
    chosen.warning = "not using all of --gpus: each needs one of the --threads";
  }
  chosen.warning = join_notes(note_on_cpu_ranks(*resources.cluster, chosen), chosen.warning);
  return chosen;
}

GpuChoice choose_gpu(const Resources& resources, bool repays, const GpuCheck& check) {
  const GpuSet chosen = choose_up_to(1, resources, repays, check);
  if (chosen.gpus.empty()) return {std::nullopt, chosen.warning};
  return {chosen.gpus.front(), chosen.warning, chosen.host_bytes};
}

}  // namespace gpuidx
