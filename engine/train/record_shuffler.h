#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/train/cell_count.h"
#include "engine/train/cooccurrence_record.h"

namespace gpuidx {

// The matrix in tiles. Any groups() words in a row are in different groups. A stratum is groups()
// tiles of which no two share a group of words or of contexts, and tiles are numbered stratum by
// stratum.
struct Tiling {
  static constexpr std::uint32_t kMostGroupBits = 8;

  std::uint32_t group_bits = 0;

  std::uint32_t groups() const { return 1U << group_bits; }

  // For a word as records number it. Steps of the golden ratio give any stretch of groups a fair
  // share of the frequent words.
  std::uint32_t group_of(std::uint32_t word) const {
    constexpr std::uint32_t kGoldenShare = 0x9E;  // out of 2^kMostGroupBits
    return word * (kGoldenShare >> (kMostGroupBits - group_bits) | 1) & (groups() - 1);
  }

  std::uint32_t tile_of(const CooccurrenceRecord& record) const {
    return group_of(record.context - record.word) << group_bits | group_of(record.word);
  }
};

// Shuffles any number of records within each tile, in bounded memory. It sorts them by tile and by
// a seeded hash of their words, so the order does not depend on the memory, the threads or the
// order of arrival. Records are dealt into buckets by their keys' first byte, and a bucket that is
// too large to sort is dealt again by the next.
class RecordShuffler {
 public:
  static constexpr std::uint64_t kLeastMemory = std::uint64_t{4} << 20;
  static constexpr std::size_t kBatch = 1024;

  // Takes at most kBatch records.
  using Encoder = std::function<void(std::span<const CooccurrenceRecord>, ByteWriter&)>;
  using Sink = std::function<void(std::string_view)>;

  RecordShuffler(Tiling tiling, std::uint64_t seed, std::filesystem::path folder,
                 std::uint64_t memory);

  void add(std::span<const CooccurrenceRecord> records) { deal(records, top_); }

  // If each rank shuffles the records that this gives it, their orders end to end are the whole's.
  unsigned rank_of(const CooccurrenceRecord& record, unsigned ranks) const;

  // Encodes the records in parallel and writes them in order. It takes `memory` more to do so.
  void write(std::uint64_t memory, unsigned threads, const Encoder& encode, const Sink& out,
             const StageProgress& progress);

 private:
  static constexpr std::size_t kBuckets = 256;

  // A bucket is a chain of pages: some records, and then the Page before.
  struct Page {
    std::uint64_t first = 0;
    std::uint64_t size = 0;
  };

  struct Bucket {
    Page last;
    std::uint64_t size = 0;  // in its pages
    std::size_t waiting = 0;
  };

  struct Level {
    Level(unsigned bits, const std::filesystem::path& folder, std::uint64_t memory)
        : key_bits_used(bits), pages(folder, memory) {}

    unsigned key_bits_used;
    Spool pages;
    std::array<Bucket, kBuckets> buckets{};
  };

  struct SortSpace;
  struct Writing;

  std::uint64_t key_of(const CooccurrenceRecord& record) const;
  void deal(std::span<const CooccurrenceRecord> records, Level& level);
  void close_page(Level& level, std::size_t bucket);
  void write_level(Level& level, Writing& writing);
  void write_large_bucket(const Level& level, const Bucket& bucket, Writing& writing);
  std::span<const CooccurrenceRecord> sort(const Level& level, const Bucket& bucket,
                                           SortSpace& space) const;

  template <class Visit>
  static void for_each_page(const Level& level, const Bucket& bucket, Visit visit);

  Tiling tiling_;
  std::uint64_t salt_;
  std::filesystem::path folder_;
  std::size_t page_size_;
  std::vector<CooccurrenceRecord> waiting_;  // a page for each bucket of the level being dealt
  Level top_;
};

}  // namespace gpuidx
