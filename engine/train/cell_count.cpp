#include "engine/train/cell_count.h"

#include <algorithm>

#include "engine/cluster/exchange.h"
#include "kernels/common/parallel.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/gpu.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kKiB = 1024;

constexpr std::size_t kFanIn = 32;
constexpr std::size_t kMostTiers = 4;  // for the memory of a merge; that is a million chunks
constexpr std::uint64_t kLeastChunk = 128 * kKiB;
constexpr std::uint64_t kLeastChunkOnCrowdedGpu = kKiB;
constexpr std::uint64_t kLargestChunk = kKiB * kKiB * kKiB;
constexpr std::uint64_t kLeastBand = 8 * kKiB;
constexpr std::uint64_t kLargestBand = 128 * kKiB;
constexpr std::uint64_t kGpuBand = kKiB * kKiB;

// On the host: the entry and its place among the sorted positions.
constexpr std::uint64_t kBytesPerEntry = 8;
// Row starts, and at worst a band and its offset in a run.
constexpr std::uint64_t kSharedBytesPerWord = 20;
// A worker's accumulators for counting and for merging, and its share of the sort.
constexpr std::uint64_t kWorkerBytesPerWord = 2 * RowAccumulator::kBytesPerWord + 4;
constexpr std::uint64_t kBytesPerBandCell = kBytesPerBufferedByte * sizeof(Cell);
constexpr std::uint64_t kMergeBytes = kMostTiers * kFanIn * CellRuns::kBytesPerOpenRun;

// With the arrays' headroom.
constexpr std::uint64_t kGpuBytesPerEntry = 36;
constexpr std::uint64_t kGpuBytesPerBandCell = 96;

std::uint64_t worker_bytes(std::uint64_t words, std::uint64_t band_cells) {
  return kWorkerBytesPerWord * words + kBytesPerBandCell * band_cells + kMergeBytes;
}

// Each band has either its pairs or its rows times the words within `most_cells`, or is one row.
// Counts fall, so the rows that may be full come first, and a band ends where they do.
std::vector<Band> cut_bands(const Vocabulary& vocabulary, std::uint64_t window,
                            std::uint64_t most_cells) {
  const std::uint64_t words = vocabulary.size();
  std::vector<Band> bands;
  std::uint64_t cells = 0;
  bool was_full = false;
  for (WordId row = 0; row < words; ++row) {
    const std::uint64_t bound = std::min(2 * window * vocabulary.counts()[row], words);
    const bool is_full = bound == words;
    if (row == 0 || cells + bound > most_cells || is_full != was_full) {
      bands.push_back({row, row});
      cells = 0;
    }
    ++bands.back().end_row;
    cells += bound;
    was_full = is_full;
  }
  return bands;
}

// Takes a rank's part of the corpus a chunk at a time. Chunks are halved until the device holds
// one.
class ChunkCounter {
 public:
  explicit ChunkCounter(const CellCount& job)
      : job_(job), end_(job.corpus.part_first()), entries_(job.plan.chunk_entries) {}

  std::uint64_t done() const { return end_ - job_.corpus.part_first(); }
  std::uint64_t left() const { return job_.corpus.part_end() - end_; }

  void load_next() {
    for (entries_ = std::min(entries_, left());; entries_ /= 2) {
      try {
        if (!counter_) {
          counter_ = job_.make_counter({job_.vocabulary.size(), job_.weights, job_.plan.workers});
        }
        counter_->load(read_chunk());
        end_ += entries_;
        return;
      } catch (const DeviceMemoryError&) {
        if (entries_ <= kLeastChunkOnCrowdedGpu) throw;
        counter_.reset();
      }
    }
  }

  BandSource cells(const std::vector<Band>& bands) {
    return [this, &bands](std::size_t band, unsigned worker, const CellSink& sink) {
      counter_->count(bands[band], worker, sink);
    };
  }

 private:
  PairChunk read_chunk() {
    const std::uint64_t window = job_.weights.size();
    const std::uint64_t before = std::min(window, done());
    const std::uint64_t after = std::min(window, left() - entries_);
    const std::uint64_t size = before + entries_ + after;
    const std::span entries(buffer_.reserve(size), size);
    const std::size_t slices = job_.plan.workers;
    run_in_parallel(slices, slices, [&](std::size_t slice) {
      const std::size_t first = size * slice / slices;
      job_.corpus.copy(end_ - before + first,
                       entries.subspan(first, size * (slice + 1) / slices - first));
    });
    return {entries, static_cast<std::uint32_t>(before),
            static_cast<std::uint32_t>(before + entries_)};
  }

  const CellCount& job_;
  std::uint64_t end_;
  std::uint64_t entries_;
  HugeArray<WordId> buffer_;
  std::unique_ptr<PairCounter> counter_;
};

}  // namespace

std::uint64_t CountPlan::least_memory(std::uint64_t words) {
  return kSharedBytesPerWord * words + worker_bytes(words, kLeastBand) +
         kBytesPerEntry * kLeastChunk;
}

CountPlan CountPlan::make(std::uint32_t words, std::uint64_t memory, unsigned threads,
                          const PairDevice& device) {
  const std::uint64_t gpu_bytes = device.gpu_bytes;
  memory = std::max(memory, least_memory(words)) - kSharedBytesPerWord * words;
  const std::uint64_t band_cells =
      gpu_bytes != 0
          ? kGpuBand
          : std::clamp(memory / 8 / threads / kBytesPerBandCell, kLeastBand, kLargestBand);
  const std::uint64_t largest_band = std::max<std::uint64_t>(band_cells, words);
  const std::uint64_t each =
      worker_bytes(words, band_cells) + 2 * sizeof(Cell) * largest_band * device.gpus;
  const std::uint64_t workers = std::clamp<std::uint64_t>(memory / 2 / each, 1, threads);

  const auto share_of = [](std::uint64_t all, std::uint64_t taken, std::uint64_t bytes_each) {
    return (all - std::min(all, taken)) / bytes_each;
  };
  std::uint64_t entries = share_of(memory, workers * each, kBytesPerEntry);
  if (gpu_bytes != 0) {
    // Workers count side by side if there is room, and otherwise in turn.
    const std::uint64_t of_one = kGpuBytesPerBandCell * largest_band;
    const std::uint64_t band_bytes = workers * of_one <= gpu_bytes / 2 ? workers * of_one : of_one;
    entries = std::min(entries, share_of(gpu_bytes, band_bytes, kGpuBytesPerEntry));
  }
  return {
      .workers = static_cast<unsigned>(workers),
      .chunk_entries = static_cast<std::uint32_t>(std::clamp(entries, kLeastChunk, kLargestChunk)),
      .band_cells = static_cast<std::uint32_t>(band_cells),
      .buffer_bytes = band_cells * sizeof(Cell),
      .fan_in = kFanIn,
  };
}

void CellCount::write(const CellEncoder& encode,
                      const std::function<void(std::string_view)>& out) const {
  Cluster& cluster = corpus.cluster();
  const std::vector<Band> bands =
      cut_bands(vocabulary, weights.size(), std::ranges::min(gather(cluster, plan.band_cells)));
  const auto write_rows = [&](const BandWork& work, const BandSource& source, const char* stage) {
    work.write(source, encode, [&](std::size_t band, std::string_view bytes) {
      out(bytes);
      progress(stage, band + 1, work.bands);
    });
  };

  const BandWork work{bands.size(), plan.workers, plan.buffer_bytes};
  CellRuns runs(vocabulary.size(), work, plan.fan_in, folder);
  for (ChunkCounter chunks(*this); chunks.left() > 0;) {
    const std::uint64_t done = chunks.done();
    chunks.load_next();
    if (done == 0 && chunks.left() == 0 && cluster.size() == 1) {
      return write_rows(work, chunks.cells(bands), "counting");
    }
    progress("counting", done, chunks.done() + chunks.left());
    runs.add(chunks.cells(bands));
  }
  runs.deal(cluster);
  write_rows(runs.work(), runs.sum(), "merging");
}

}  // namespace gpuidx
