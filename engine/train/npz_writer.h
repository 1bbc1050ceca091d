// A sparse matrix as scipy.sparse.save_npz writes one: an uncompressed zip of NumPy arrays named
// format ("csr"), shape, indptr (int64), indices (int32) and data (float64).
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "engine/train/cooccurrence_record.h"
#include "engine/train/spool.h"

namespace gpuidx {

// An array's header holds its length, so the arrays wait, within `memory`, until all is known.
class NpzWriter {
 public:
  NpzWriter(std::uint32_t words, const std::filesystem::path& folder, std::uint64_t memory);

  // By word and then by context.
  void add(std::span<const CooccurrenceRecord> records);

  // Collective. Each rank has added the rows after the last rank's, and the first writes them all.
  void write(Cluster& cluster, const ByteSink& out);

 private:
  std::vector<std::int64_t> collect_row_sizes(Cluster& cluster);

  std::vector<std::int64_t> row_sizes_;
  Spool indices_;
  Spool data_;
};

}  // namespace gpuidx
