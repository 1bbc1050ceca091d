#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/train/spool.h"
#include "engine/train/vocabulary.h"

namespace gpuidx {

// What a window does not reach across.
enum class Boundary : std::uint8_t { kLine, kDocument };

// How a trainer sees an index.
struct CorpusOptions {
  CorpusOptions() { filter.min_count = 5; }

  TermFilter filter;
  Boundary boundary = Boundary::kLine;
  std::string temp_dir;  // see temporary_folder()
};

// An index's text as one stream of entries: the ids of a vocabulary's words, in the order of the
// documents, with one kBoundary after each line or document that has any. Other words and gaps take
// no place. The stream is the same however the index is cut into segments. Any thread may read it.
//
// In a cluster each rank holds one part of the stream. Places and totals are of the whole.
class Corpus {
 public:
  static constexpr std::size_t kLargestBlock = std::size_t{1} << 15;

  // Collective. Reads the index once, within `memory`. As much as half of that holds the stream,
  // and what does not fit goes to temporary files in `folder`. If there is an `unknown` id, other
  // words and gaps take a place after all, as that.
  Corpus(const Snapshot& index, const Vocabulary& vocabulary, Boundary boundary,
         const std::filesystem::path& folder, std::uint64_t memory,
         std::optional<WordId> unknown = {}, Cluster& cluster = Cluster::alone(),
         unsigned threads = 1);

  std::uint64_t size() const { return part_starts_.back(); }
  std::uint64_t words() const { return words_; }

  Cluster& cluster() const { return cluster_; }

  // This rank's part, which is of whole documents.
  std::uint64_t part_first() const { return part_starts_[cluster_.rank()]; }
  std::uint64_t part_end() const { return part_starts_[cluster_.rank() + 1]; }

  // The rank whose part has this place.
  unsigned holder(std::uint64_t place) const;

  // Whether any word has a neighbour.
  bool has_pairs() const { return 2 * words_ > size(); }

  // A hash of the stream, by which a checkpoint knows its corpus.
  std::uint64_t fingerprint() const { return fingerprint_; }

  // The memory that it holds.
  std::uint64_t bytes() const;

  // Entries [first, first + count), of this rank's part. They last until `buffer` is used again.
  std::span<const WordId> read(std::uint64_t first, std::size_t count,
                               std::vector<WordId>& buffer) const;
  void copy(std::uint64_t first, std::span<WordId> to) const;

  // Blocks cut the stream about every `block_size` entries. A cut moves on to just after a boundary
  // if there is one within a block's length, so only longer lines are cut. A block thus has fewer
  // than 2 * block_size entries, and may have none. Permutation gives a shuffled order of blocks.
  // Block n is read by the holder of place n * block_size.
  std::uint64_t block_count(std::size_t block_size) const {
    return (size() + block_size - 1) / block_size;
  }
  std::span<const WordId> block(std::uint64_t number, std::size_t block_size,
                                std::vector<WordId>& buffer) const;

 private:
  // Each thread spools the segments that it reads, so the stream is in pieces.
  struct Piece {
    std::uint64_t place;  // in this rank's part; it ends where the next begins
    const Spool* spool;
    std::uint64_t first;  // in the spool
  };

  void append_start_of_next_parts();
  std::span<const Piece> pieces_from(std::uint64_t place) const;

  Cluster& cluster_;
  std::vector<std::uint64_t> part_starts_{0};  // of each rank, and then the end
  std::deque<Spool> spools_;
  std::vector<Piece> pieces_;
  std::uint64_t words_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace gpuidx
