#include "engine/build/tier_writer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/build/messages.h"
#include "engine/cluster/exchange.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// A new tier takes in each older one that is at most this many times its size. Tiers then shrink
// geometrically, and a commit's work is in proportion to what it adds.
constexpr std::uint64_t kTierRatio = 4;

constexpr std::size_t kLargestGroup = 16;

// Each range is a file, and the first rank ingests them one by one.
constexpr unsigned kMostRangesForThreads = 256;

std::vector<TermTable> open_all(std::span<const TermFile> files) {
  std::vector<TermTable> tables;
  tables.reserve(files.size());
  for (const TermFile& file : files) tables.push_back(file.open());
  return tables;
}

// Returns job(i) for each i below `count`. The ranks take the jobs in turn.
template <class Job>
auto spread(Cluster& cluster, std::size_t count, unsigned threads, const Job& job) {
  const std::size_t ranks = cluster.size();
  std::vector<decltype(job(0))> results((count + ranks - 1 - cluster.rank()) / ranks);
  run_in_parallel(results.size(), threads,
                  [&](std::size_t i) { results[i] = job(i * ranks + cluster.rank()); });
  auto by_rank = gather(cluster, std::exchange(results, {}));
  for (std::size_t i = 0; i < count; ++i) {
    results.push_back(std::move(by_rank[i % ranks][i / ranks]));
  }
  return results;
}

}  // namespace

std::vector<TermTable> TierWriter::open(std::vector<TermFile> files) const {
  while (files.size() > kMostOpenTables) files = sum_in_groups(files);
  return open_all(files);
}

NewTier TierWriter::write(const Snapshot& index, std::vector<TermTable> terms,
                          std::vector<TermTable> hashes) const {
  const std::vector<Tier>& tiers = index.commit().tiers;
  NewTier tier{.older_kept = tiers.size()};
  if (size_of(terms) + size_of(hashes) == 0) return tier;

  const std::vector<TermTable> old_terms = index.totals();
  const std::vector<TermTable> old_hashes = index.text_hashes();
  for (; tier.older_kept > 0; --tier.older_kept) {
    const std::size_t last = tier.older_kept - 1;
    const std::uint64_t old_size = tiers[last].terms + tiers[last].hashes;
    if (old_size > kTierRatio * (size_of(terms) + size_of(hashes))) break;
    terms.push_back(old_terms[last]);
    hashes.push_back(old_hashes[last]);
  }
  tier.hashes = merge(hashes, commit_key::kHashes);
  tier.terms = merge(terms, commit_key::kTerms);
  return tier;
}

// No more is summed than must be: a group of one file stays as it is.
std::vector<TermFile> TierWriter::sum_in_groups(std::span<const TermFile> files) const {
  const std::size_t groups = std::max(kMostOpenTables, (files.size() - 1) / kLargestGroup + 1);
  const std::size_t group_size = (files.size() - 1) / groups + 1;
  const unsigned threads = std::min<std::size_t>(threads_, 2 * kMostOpenTables / group_size);
  return spread(cluster_, groups, threads, [&](std::size_t group) {
    const auto start = [&](std::size_t i) { return files.begin() + i * files.size() / groups; };
    const std::span members(start(group), start(group + 1));
    return members.size() == 1 ? members[0] : sum_terms(open_all(members), staging_);
  });
}

MergedFiles TierWriter::merge(std::span<const TermTable> tables, std::string_view prefix) const {
  if (size_of(tables) == 0) return {};
  std::vector<std::string> bounds;
  if (cluster_.is_first()) {
    bounds = split_terms(tables, std::min(cluster_.size() * threads_, kMostRangesForThreads));
  }
  share(cluster_, bounds);
  const auto write_range = [&](std::size_t i) {
    MergedFiles range = merge_terms(tables, {bounds[i], bounds[i + 1]}, prefix, staging_);
    // On shared storage, the first rank's ingestion cannot sync another's files.
    if (!cluster_.is_first()) std::ranges::for_each(range.files, sync_file);
    return range;
  };
  MergedFiles all;
  for (const MergedFiles& range : spread(cluster_, bounds.size() - 1, threads_, write_range)) {
    all.append(range);
  }
  return all;
}

}  // namespace gpuidx
