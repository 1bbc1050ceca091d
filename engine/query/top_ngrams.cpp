// A first pass counts the n-grams by their hashes alone, so that a bucket's count bounds that of
// each n-gram in it. Later passes count exactly, by their text, the n-grams of the fullest buckets,
// until no bucket that is left could hold one of the best. One such pass is nearly always enough.
//
// Where even the best n-grams are rare, the buckets tell little, and their texts will not fit in
// memory. The buckets are then taken a slice at a time, and a finer sketch of each slice rules out
// nearly all of its n-grams for a byte or so each.
#include "engine/query/top_ngrams.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <mutex>
#include <utility>

#include "engine/error.h"
#include "engine/query/count_sketch.h"
#include "engine/query/ngram_reader.h"
#include "engine/query/runs.h"
#include "engine/query/text_ranking.h"
#include "engine/query/text_tally.h"
#include "engine/text/fold.h"
#include "kernels/common/parallel.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {
namespace {

using Bound = std::uint32_t;  // the largest stands for any count from there up
constexpr Bound kLargestBound = std::numeric_limits<Bound>::max();

constexpr std::uint64_t kTokensPerBucket = 32;
constexpr std::uint64_t kMostBuckets = std::uint64_t{1} << 31;
constexpr std::uint64_t kSpareBuckets = 16;
constexpr std::uint64_t kBandGrowth = 16;
// What an n-gram takes while it is counted exactly, with the tally's slack.
constexpr double kBytesPerTallied = 200;
constexpr double kBytesPerTalliedTerm = 25;
constexpr double kMostSketchBytesPerNgram = 40;

// Rises with the bound, by eight levels a doubling.
constexpr std::uint32_t level_of(Bound bound) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(bound)) >> 20;
}

class TopNgrams {
 public:
  // A quarter of the memory each is for readers, buckets with the sketch, exact counts and the
  // ranking.
  TopNgrams(const Snapshot& index, std::uint32_t n, TermFilter filter, std::uint64_t memory,
            unsigned threads)
      : index_(index),
        segments_(index.segments()),
        n_(n),
        filter_(std::move(filter)),
        share_(memory / 4) {
    std::uint64_t reader_bytes = 1;
    for (const SegmentEntry& entry : segments_) {
      reader_bytes = std::max(reader_bytes, NgramReader::bytes_for(entry));
    }
    threads_ =
        std::clamp<std::uint64_t>(std::min(share_ / reader_bytes, segments_.size()), 1, threads);
    buckets_ = 1 + std::min({index.commit().size.tokens / kTokensPerBucket,
                             share_ / std::max(threads_, 2U) / sizeof(Bound), kMostBuckets});
    fill_buckets();
  }

  void visit_best(const TermVisitor& visit) {
    for_each_best(
        filter_.max_size, share_, [&](TextRanking& ranking) { rank(ranking); },
        [&](const RankedText& row) { visit(row.text, {row.first, row.second}); });
  }

 private:
  std::size_t bucket_of(const Ngram& ngram) const { return (ngram.hash >> 32) * buckets_ >> 32; }

  void fill_buckets() {
    std::vector<HugeArray<Bound>> copies(threads_);
    std::atomic<std::size_t> next = 0;
    run_in_parallel(threads_, threads_, [&](std::size_t thread) {
      Bound* const bounds = copies[thread].reserve(buckets_);
      for (std::size_t number = next++; number < segments_.size(); number = next++) {
        NgramReader reader(index_, segments_[number], n_, filter_);
        while (reader.next_document()) {
          reader.for_each_ngram([&](const Ngram& ngram) {
            Bound& bound = bounds[bucket_of(ngram)];
            bound += bound != kLargestBound ? 1 : 0;
          });
        }
      }
    });
    bounds_ = std::move(copies[0]);
    for (const HugeArray<Bound>& copy : std::span(copies).subspan(1)) {
      for (std::size_t i = 0; i < buckets_; ++i) {
        bounds_[i] += std::min(copy[i], kLargestBound - bounds_[i]);
      }
    }
    for (const Bound bound : std::span(bounds_.data(), buckets_)) {
      ++buckets_at_level_[level_of(bound)];
      mean_bound_ += bound / static_cast<double>(buckets_);
    }
  }

  // Takes the buckets in ever wider bands of levels, from the top.
  void rank(TextRanking& ranking) const {
    std::uint64_t band_size = std::min(filter_.max_size, buckets_) + kSpareBuckets;
    std::uint32_t level = buckets_at_level_.size();
    while (true) {
      const std::uint32_t end_level = level;
      for (std::uint64_t taken = 0; taken < band_size && level > 1;) {
        taken += buckets_at_level_[--level];
      }
      const double floor = std::min<double>(ranking.floor().value_or(1), kLargestBound);
      std::vector<bool> band(buckets_);
      Bound largest_left = 0;
      for (std::size_t i = 0; i < buckets_; ++i) {
        const Bound bound = bounds_[i];
        if (level_of(bound) < level) {
          largest_left = std::max(largest_left, bound);
        } else if (level_of(bound) < end_level && bound >= floor) {
          band[i] = true;
        }
      }
      rank_band(band, ranking);
      if (largest_left < ranking.floor().value_or(1)) return;
      band_size = std::min(band_size, buckets_) * kBandGrowth;
    }
  }

  void rank_band(const std::vector<bool>& band, TextRanking& ranking) const {
    const double ngrams = mean_bound_ * static_cast<double>(std::ranges::count(band, true));
    if (ngrams * (kBytesPerTallied + kBytesPerTalliedTerm * n_) <= static_cast<double>(share_)) {
      return count_exactly(
          ranking, [&](NgramReader&, const Ngram& ngram) { return bool{band[bucket_of(ngram)]}; });
    }
    for (std::size_t end = 0; end < buckets_;) {
      const double floor = ranking.floor().value_or(1);
      CountSketch sketch(std::min<std::uint64_t>(share_ / 2, kMostSketchBytesPerNgram * ngrams));
      const std::size_t begin = end;
      for (double room = sketch.room_for(floor); end < buckets_ && room > 0; ++end) {
        room -= band[end] ? mean_bound_ : 0;
      }
      rank_slice(ranking, sketch, floor, [&](const Ngram& ngram) {
        const std::size_t bucket = bucket_of(ngram);
        return bucket - begin < end - begin && band[bucket];
      });
    }
  }

  void rank_slice(TextRanking& ranking, CountSketch& sketch, double floor, auto is_in_slice) const {
    run_in_parallel(segments_.size(), threads_, [&](std::size_t number) {
      NgramReader reader(index_, segments_[number], n_, filter_);
      while (reader.next_document()) {
        reader.for_each_ngram([&](const Ngram& ngram) {
          if (is_in_slice(ngram)) sketch.add(ngram.hash);
        });
      }
    });
    const double least = std::min<double>(floor, CountSketch::kLargest);
    std::mutex mutex;
    count_exactly(ranking, [&](NgramReader& reader, const Ngram& ngram) {
      if (!is_in_slice(ngram) || sketch.bound(ngram.hash) < least) return false;
      if (sketch.bound(ngram.hash) > 1) return true;
      // A bound of 1 is exact already.
      if (const std::string_view text = reader.spell(ngram); text.starts_with(filter_.prefix)) {
        const std::scoped_lock lock(mutex);
        ranking.offer(1, text, 1, 1);
      }
      return false;
    });
  }

  void count_exactly(TextRanking& ranking, auto is_chosen) const {
    const auto add_ngrams = [&](std::size_t number, TextTally& tally) {
      NgramReader reader(index_, segments_[number], n_, filter_);
      for (; reader.next_document(); tally.next_document()) {
        reader.for_each_ngram([&](const Ngram& ngram) {
          if (!is_chosen(reader, ngram)) return;
          const std::string_view text = reader.spell(ngram);
          if (text.starts_with(filter_.prefix)) tally.add(text);
        });
      }
    };
    tally_texts(segments_.size(), threads_, share_, add_ngrams,
                [&](std::string_view text, const TermCounts& counts) {
                  ranking.offer(static_cast<double>(counts.count), text, counts.count,
                                counts.documents);
                });
  }

  const Snapshot& index_;
  std::vector<SegmentEntry> segments_;
  std::uint32_t n_;
  TermFilter filter_;
  std::uint64_t share_;
  unsigned threads_;
  std::uint64_t buckets_;
  HugeArray<Bound> bounds_;
  double mean_bound_ = 0;  // about the most distinct n-grams that a bucket has
  std::array<std::uint64_t, level_of(kLargestBound) + 1> buckets_at_level_{};
};

}  // namespace

void for_each_top_ngram(const Snapshot& index, std::uint64_t n, TermFilter filter,
                        std::uint64_t memory, unsigned threads, const TermVisitor& visit) {
  if (n == 0 || n > kLongestRankedNgram) {
    throw UsageError(fmt::format("--ngram must be from 1 to {}", kLongestRankedNgram));
  }
  require_segments(index, "count n-grams");
  const std::string as_typed = filter.prefix;
  fold(as_typed, index.commit().settings.analyzer.keep_case, filter.prefix);
  TopNgrams(index, n, std::move(filter), memory, threads).visit_best(visit);
}

}  // namespace gpuidx
