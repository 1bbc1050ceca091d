#include "engine/train/record_shuffler.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "engine/error.h"
#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

using Record = CooccurrenceRecord;

constexpr unsigned kKeyBits = 64;
constexpr unsigned kBucketBits = 8;
// A cache line more than a power of two, or the waiting pages would all fall in the same cache
// sets.
constexpr std::size_t kSmallestPage = 256 + 4;
constexpr std::size_t kLargestPage = 2048 + 4;

// The record, two bins, and its encoding in the buffers.
constexpr std::uint64_t kBytesPerSorted =
    (1 + kBytesPerBufferedByte) * sizeof(Record) + 2 * sizeof(std::uint32_t);
constexpr std::uint64_t kLeastSort = 1U << 15;
constexpr std::uint64_t kLargestSort = 1U << 22;

}  // namespace

struct RecordShuffler::SortSpace {
  std::vector<Record> records;
  std::vector<std::uint32_t> bin_ends;
};

struct RecordShuffler::Writing {
  std::uint64_t most_sorted;
  std::vector<SortSpace> spaces;  // one for each worker
  const Encoder& encode;
  const Sink& out;
  std::function<void(std::uint64_t records)> advance;

  void encode_all(std::span<const Record> records, const PieceOutput& piece) const {
    while (!records.empty()) {
      const auto batch = records.first(std::min(kBatch, records.size()));
      piece([&](ByteWriter& bytes) { encode(batch, bytes); });
      records = records.subspan(batch.size());
    }
  }
};

RecordShuffler::RecordShuffler(Tiling tiling, std::uint64_t seed, std::filesystem::path folder,
                               std::uint64_t memory)
    : tiling_(tiling),
      salt_(mix_bits(seed)),
      folder_(std::move(folder)),
      page_size_(memory < 16 * kLeastMemory ? kSmallestPage : kLargestPage),
      waiting_(kBuckets * page_size_),
      top_(0, folder_, memory / 2) {}

inline std::uint64_t RecordShuffler::key_of(const Record& record) const {
  const std::uint64_t hash = mix_bits(record.pair() + salt_);
  const int tile_bits = 2 * static_cast<int>(tiling_.group_bits);
  return std::rotr(hash << tile_bits | tiling_.tile_of(record), tile_bits);
}

unsigned RecordShuffler::rank_of(const Record& record, unsigned ranks) const {
  return (key_of(record) >> 32) * ranks >> 32;
}

void RecordShuffler::deal(std::span<const Record> records, Level& level) {
  for (const Record& record : records) {
    const std::size_t bucket = key_of(record) << level.key_bits_used >> (kKeyBits - kBucketBits);
    std::size_t& waiting = level.buckets[bucket].waiting;
    waiting_[bucket * page_size_ + waiting] = record;
    if (++waiting == page_size_ - 1) close_page(level, bucket);
  }
}

void RecordShuffler::close_page(Level& level, std::size_t bucket) {
  Bucket& chain = level.buckets[bucket];
  const std::size_t size = std::exchange(chain.waiting, 0);
  if (size == 0) return;
  const auto page = std::span(waiting_).subspan(bucket * page_size_, size + 1);
  page.back() = std::bit_cast<Record>(chain.last);
  chain.last = {level.pages.size() / sizeof(Record), size};
  chain.size += size;
  level.pages.append(std::as_bytes(page));
}

template <class Visit>
void RecordShuffler::for_each_page(const Level& level, const Bucket& bucket, Visit visit) {
  std::vector<Record> buffer;
  for (Page page = bucket.last; page.size != 0;) {
    const auto stored = level.pages.view(page.first, page.size + 1, buffer);
    visit(stored.first(page.size));
    page = std::bit_cast<Page>(stored.back());
  }
}

// A counting sort into about a bin a record, which leaves very little to compare.
std::span<const Record> RecordShuffler::sort(const Level& level, const Bucket& bucket,
                                             SortSpace& space) const {
  const unsigned bits_used = std::min(level.key_bits_used + kBucketBits, kKeyBits - 1);
  const auto bin_bits = static_cast<unsigned>(std::bit_width(bucket.size | 1));
  const auto bin_of = [&](const Record& record) {
    return key_of(record) << bits_used >> (kKeyBits - bin_bits);
  };
  std::vector<std::uint32_t>& ends = space.bin_ends;
  ends.assign(std::size_t{1} << bin_bits, 0);
  space.records.resize(bucket.size);
  for_each_page(level, bucket, [&](std::span<const Record> page) {
    for (const Record& record : page) ++ends[bin_of(record)];
  });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for_each_page(level, bucket, [&](std::span<const Record> page) {
    for (const Record& record : page) space.records[ends[bin_of(record)]++] = record;
  });

  const auto is_before = [this](const Record& a, const Record& b) {
    return key_of(a) != key_of(b) ? key_of(a) < key_of(b) : a < b;
  };
  Record* const records = space.records.data();
  for (std::uint32_t first = 0; const std::uint32_t end : ends) {
    if (end - first > 1) std::sort(records + first, records + end, is_before);
    first = end;
  }
  return space.records;
}

void RecordShuffler::write_level(Level& level, Writing& writing) {
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) close_page(level, bucket);
  const auto is_large = [&](const Bucket& bucket) { return bucket.size > writing.most_sorted; };
  for (std::span<const Bucket> rest = level.buckets; !rest.empty();) {
    const std::span small(rest.begin(), std::ranges::find_if(rest, is_large));
    const auto make = [&](std::size_t i, unsigned worker, const PieceOutput& piece) {
      writing.encode_all(sort(level, small[i], writing.spaces[worker]), piece);
    };
    std::size_t reported = 0;
    write_in_order(small.size(), writing.spaces.size(), writing.most_sorted * sizeof(Record), make,
                   [&](std::size_t i, std::string_view bytes) {
                     writing.out(bytes);
                     if (i == reported) writing.advance(small[reported++].size);
                   });
    rest = rest.subspan(small.size());
    if (rest.empty()) break;
    write_large_bucket(level, rest.front(), writing);
    rest = rest.subspan(1);
  }
}

void RecordShuffler::write_large_bucket(const Level& level, const Bucket& bucket,
                                        Writing& writing) {
  if (level.key_bits_used + kBucketBits == kKeyBits) {
    throw FileError("the co-occurrences repeat one pair of words too often to shuffle them");
  }
  const auto next = std::make_unique<Level>(level.key_bits_used + kBucketBits, folder_, 0);
  for_each_page(level, bucket, [&](std::span<const Record> page) { deal(page, *next); });
  write_level(*next, writing);
}

void RecordShuffler::write(std::uint64_t memory, unsigned threads, const Encoder& encode,
                           const Sink& out, const StageProgress& progress) {
  const std::uint64_t workers = std::clamp<std::uint64_t>(memory / kLeastMemory, 1, threads);
  const std::uint64_t most_sorted =
      std::clamp(memory / workers / kBytesPerSorted, kLeastSort, kLargestSort);
  std::uint64_t total = 0;
  for (const Bucket& bucket : top_.buckets) total += bucket.size + bucket.waiting;
  std::uint64_t done = 0;
  Writing writing{most_sorted, std::vector<SortSpace>(workers), encode, out,
                  [&](std::uint64_t records) { progress("shuffling", done += records, total); }};
  for (SortSpace& space : writing.spaces) {
    space.records.reserve(std::min(most_sorted, total));
    space.bin_ends.reserve(2 * std::min(most_sorted, total));
  }
  write_level(top_, writing);
}

}  // namespace gpuidx
