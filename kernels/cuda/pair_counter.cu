// Sorts a chunk's positions by word, and then counts each band of rows densely or sparsely,
// whichever takes less room. A band is too small to fill a GPU, so each worker counts on a stream
// of its own.
#include <algorithm>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "kernels/common/parallel.h"
#include "kernels/cuda/dense_rows.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/sparse_rows.h"
#include "kernels/gpu.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// The most that counting a band takes for each cell that it may have, with the arrays' headroom.
constexpr std::size_t kBytesPerBandCell = 96;
constexpr std::size_t kBytesOfSmallArrays = std::size_t{64} << 10;

// The centres as (word, position), by word. Boundaries sort after every word.
Pairs sort_centres(Stream& stream, ConstNumbers entries, std::uint32_t first, std::uint32_t end,
                   std::uint32_t words, PairSorter& sorter) {
  const Pairs centres = sorter.reset(end - first);
  for_each_index(stream, end - first, [=] __device__(std::uint32_t i) {
    centres.keys[i] = min(entries[first + i], words);
    centres.values[i] = first + i;
  });
  return sorter.sort(stream, words);
}

void find_row_starts(const Stream& stream, ConstNumbers rows, Numbers starts) {
  for_each_index(stream, starts.size(), [=] __device__(std::uint32_t row) {
    const bool is_first = rows.size() == 0 || rows[0] >= row;
    starts[row] = is_first ? 0 : 1 + find_range({rows.data(), rows.size() + 1}, row - 1);
  });
}

// What a band is counted with.
struct BandRoom {
  Stream stream;
  DenseRows dense;
  SparseRows sparse;
};

class CudaPairCounter final : public PairCounter {
 public:
  CudaPairCounter(const PairCounterOptions& options, int ordinal)
      : words_(options.words),
        ordinal_(ordinal),
        rooms_(options.workers),
        host_cells_(options.workers) {
    stream_.upload<std::uint64_t>(options.weights, weights_);
    stream_.synchronize();
  }

  ~CudaPairCounter() override { cudaSetDevice(ordinal_); }

  void load(const PairChunk& chunk) override {
    use_device(ordinal_);
    if (room_for_a_row_ == nullptr) free_band_arrays();
    const Numbers entries = upload(chunk.entries);
    centres_ = sort_centres(stream_, entries, chunk.first, chunk.end, words_, sorter_);
    find_row_starts(stream_, centres_.keys, row_starts_.reset(words_ + 1));
    stream_.download(row_starts_.span(), host_row_starts_);
    stream_.synchronize();
    if (room_for_a_row_ == nullptr) {
      room_for_a_row_.reset(
          DeviceMemory::allocate(kBytesPerBandCell * words_ + kBytesOfSmallArrays));
    }
  }

  void count(Band band, unsigned worker, const CellSink& sink) override {
    const auto counted = count_on_device(band, worker);
    if (!counted) {
      const WordId middle = band.first_row + (band.end_row - band.first_row) / 2;
      count({band.first_row, middle}, worker, sink);
      return count({middle, band.end_row}, worker, sink);
    }
    for (auto cells = *counted; !cells.empty();) {
      const std::size_t size = std::min(kCellBatch, cells.size());
      sink(cells.first(size));
      cells = cells.subspan(size);
    }
  }

 private:
  // The driver stages pageable memory on the calling thread.
  Numbers upload(std::span<const WordId> entries) {
    const Numbers all = entries_.reset(entries.size());
    run_in_parallel(rooms_.size(), rooms_.size(), [&](std::size_t slice) {
      const std::size_t first = entries.size() * slice / rooms_.size();
      const std::size_t end = entries.size() * (slice + 1) / rooms_.size();
      use_device(ordinal_);
      rooms_[slice].stream.upload(entries.subspan(first, end - first), all.slice(first, end));
      rooms_[slice].stream.synchronize();
    });
    use_device(ordinal_);
    return all;
  }

  // Empty if the band must be cut.
  std::optional<std::span<const Cell>> count_on_device(Band band, unsigned worker) {
    const std::uint32_t first = host_row_starts_.span()[band.first_row];
    const std::uint32_t end = host_row_starts_.span()[band.end_row];
    if (first == end) return std::span<const Cell>();
    const BandWindows windows{band,
                              words_,
                              entries_.span(),
                              weights_.span(),
                              centres_.keys.slice(first, end),
                              centres_.values.slice(first, end)};
    const std::uint64_t most_pairs = std::uint64_t{2} * weights_.size() * (end - first);
    const std::uint64_t all_cells = std::uint64_t{band.end_row - band.first_row} * words_;

    const std::uint64_t band_cells = std::min(all_cells, most_pairs);
    const bool is_one_row = band.end_row - band.first_row == 1;
    const auto count_band = [&](BandRoom& room) {
      auto& [stream, dense, sparse] = room;
      const auto cells = stream.download(
          all_cells <= most_pairs ? dense.count(stream, windows) : sparse.count(stream, windows),
          host_cells_[worker]);
      stream.synchronize();
      return cells;
    };

    use_device(ordinal_);
    if (const std::shared_lock lock(mutex_); !is_crowded_) {
      try {
        return count_band(rooms_[worker]);
      } catch (const DeviceMemoryError&) {  // NOLINT(bugprone-empty-catch): it goes on alone
      }
    }
    const std::lock_guard lock(mutex_);
    if (!std::exchange(is_crowded_, true)) free_band_arrays();
    if (band_cells > most_cells_ && !is_one_row) return std::nullopt;
    try {
      return count_band(rooms_.front());
    } catch (const DeviceMemoryError&) {
      most_cells_ = std::min(most_cells_, band_cells / 2);
      free_band_arrays();
      room_for_a_row_.reset();
    }
    if (!is_one_row) return std::nullopt;
    try {
      return count_band(rooms_.front());
    } catch (const DeviceMemoryError& error) {
      throw DeviceError(error.what());  // some of the chunk has been counted
    }
  }

  void free_band_arrays() {
    for (BandRoom& room : rooms_) {
      room.dense = {};
      room.sparse = {};
    }
  }

  const std::uint32_t words_;
  const int ordinal_;
  std::shared_mutex mutex_;
  bool is_crowded_ = false;  // then the workers take turns in the first room
  DeviceArray<std::uint64_t> weights_;
  DeviceArray<WordId> entries_;
  PairSorter sorter_;
  Pairs centres_;
  DeviceArray<std::uint32_t> row_starts_;
  PinnedArray<std::uint32_t> host_row_starts_;
  std::unique_ptr<void, DeviceMemory> room_for_a_row_;  // held back until the memory runs out
  std::uint64_t most_cells_ = ~std::uint64_t{0};        // in a band of several rows
  std::vector<BandRoom> rooms_;
  std::vector<PinnedArray<Cell>> host_cells_;
  Stream stream_;
};

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT

namespace gpuidx {

std::unique_ptr<PairCounter> make_cuda_pair_counter(const PairCounterOptions& options,
                                                    const Gpu& gpu) {
  GPUIDX_SIMT::use_device(gpu.ordinal);
  return std::make_unique<GPUIDX_SIMT::CudaPairCounter>(options, gpu.ordinal);
}

}  // namespace gpuidx
