#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/cluster/cluster.h"
#include "storage/index_writer.h"

namespace gpuidx {

// Sums a commit's terms into its tier of the totals, on every thread of every rank. Its functions
// are collective: all ranks pass the same tables, and get the same result.
class TierWriter {
 public:
  static constexpr std::size_t kMostOpenTables = 128;

  TierWriter(Cluster& cluster, unsigned threads, Staging& staging)
      : cluster_(cluster), threads_(threads), staging_(staging) {}

  // Tables with the same sum as `files`, and no more than kMostOpenTables of them.
  std::vector<TermTable> open(std::vector<TermFile> files) const;

  // The tier also takes in those of the index that are not much larger.
  NewTier write(const Snapshot& index, std::vector<TermTable> terms,
                std::vector<TermTable> hashes = {}) const;

 private:
  std::vector<TermFile> sum_in_groups(std::span<const TermFile> files) const;
  MergedFiles merge(std::span<const TermTable> tables, std::string_view prefix) const;

  Cluster& cluster_;
  unsigned threads_;
  Staging& staging_;
};

}  // namespace gpuidx
