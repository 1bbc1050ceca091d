// Sorts a chunk's positions by word, and then sums each word's windows into its row. Rows come out
// in order, with no hash table and no sort of pairs.
#include <algorithm>
#include <utility>

#include "kernels/common/parallel.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/row_accumulator.h"
#include "kernels/pair_counter.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kPrefetchAhead = 12;
constexpr std::size_t kPrefetchReach = 16;
// A row is summed densely once it has a pair for this many columns.
constexpr std::uint64_t kColumnsPerDensePair = 4;

class CpuPairCounter final : public PairCounter {
 public:
  explicit CpuPairCounter(PairCounterOptions options)
      : options_(std::move(options)), row_starts_(options_.words + 1) {
    for (unsigned worker = 0; worker < options_.workers; ++worker) {
      accumulators_.emplace_back(options_.words);
      slice_places_.emplace_back(options_.words + 1);
    }
  }

  // A counting sort, in which each worker takes a slice. Boundaries sort after every word.
  void load(const PairChunk& chunk) override {
    entries_ = chunk.entries;
    for_each_slice(chunk, [](std::uint32_t& count, std::uint32_t /*position*/) { ++count; });
    std::uint32_t place = 0;
    for (WordId word = 0; word <= options_.words; ++word) {
      row_starts_[word] = place;
      for (auto& places : slice_places_) place += std::exchange(places[word], place);
    }
    std::uint32_t* const positions = positions_.reserve(place + kPrefetchAhead);
    for_each_slice(chunk, [positions](std::uint32_t& next, std::uint32_t position) {
      positions[next++] = position;
    });
    std::fill_n(positions + place, kPrefetchAhead, 0);
    for (auto& places : slice_places_) std::ranges::fill(places, 0);
  }

  void count(Band band, unsigned worker, const CellSink& sink) override {
    RowAccumulator& accumulator = accumulators_[worker];
    for (WordId row = band.first_row; row < band.end_row; ++row) {
      const std::uint64_t centres = row_starts_[row + 1] - row_starts_[row];
      if (centres == 0) continue;
      const auto fill = [&](auto add) { add_windows(row, add); };
      if (2 * options_.weights.size() * centres * kColumnsPerDensePair >= options_.words) {
        accumulator.sum_dense_row(row, sink, fill);
      } else {
        accumulator.sum_sparse_row(row, sink, fill);
      }
    }
    accumulator.flush(sink);
  }

 private:
  template <class Visit>
  void for_each_slice(const PairChunk& chunk, Visit visit) {
    run_in_parallel(options_.workers, options_.workers, [&](std::size_t slice) {
      const std::size_t size = chunk.end - chunk.first;
      const std::uint32_t first = chunk.first + size * slice / options_.workers;
      const std::uint32_t end = chunk.first + size * (slice + 1) / options_.workers;
      const WordId* const entries = entries_.data();
      const WordId words = options_.words;
      std::uint32_t* const places = slice_places_[slice].data();
      for (std::uint32_t i = first; i < end; ++i) visit(places[std::min(entries[i], words)], i);
    });
  }

  template <class Add>
  [[gnu::always_inline]] void add_windows(WordId row, Add add) const {
    const WordId* const entries = entries_.data();
    const std::size_t last = entries_.size() - 1;
    const std::uint64_t* const weights = options_.weights.data();
    const std::size_t window = options_.weights.size();
    const std::size_t prefetch_reach = std::min(window, kPrefetchReach);
    const std::uint32_t* const end = &positions_[row_starts_[row + 1]];
    for (const std::uint32_t* centre = &positions_[row_starts_[row]]; centre != end; ++centre) {
      const std::size_t coming = centre[kPrefetchAhead];
      __builtin_prefetch(entries + coming - std::min(prefetch_reach, coming));
      __builtin_prefetch(entries + coming);
      __builtin_prefetch(entries + std::min(coming + prefetch_reach, last));

      const std::size_t position = *centre;
      const WordId* const here = entries + position;
      add_side<-1>(here, {weights, std::min(window, position)}, add);
      add_side<+1>(here, {weights, std::min(window, last - position)}, add);
    }
  }

  template <int Step, class Add>
  [[gnu::always_inline]] static void add_side(const WordId* neighbour,
                                              std::span<const std::uint64_t> weights, Add add) {
    for (const std::uint64_t weight : weights) {
      neighbour += Step;
      if (*neighbour == kBoundary) break;
      add(*neighbour, weight);
    }
  }

  const PairCounterOptions options_;
  std::span<const WordId> entries_;
  HugeArray<std::uint32_t> positions_;
  std::vector<std::uint32_t> row_starts_;  // in positions_
  std::vector<std::vector<std::uint32_t>> slice_places_;
  std::vector<RowAccumulator> accumulators_;
};

}  // namespace

std::unique_ptr<PairCounter> make_cpu_pair_counter(PairCounterOptions options) {
  return std::make_unique<CpuPairCounter>(std::move(options));
}

}  // namespace gpuidx
