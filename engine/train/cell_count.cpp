#include "engine/train/cell_count.h"

#include <algorithm>

namespace gpuidx {
namespace {

constexpr std::uint64_t kKiB = 1024;

constexpr std::size_t kFanIn = 32;
constexpr std::size_t kMostTiers = 4;  // for the memory of a merge; that is a million chunks
constexpr std::uint64_t kLeastChunk = 128 * kKiB;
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

PairChunk read_chunk(const Corpus& corpus, std::uint64_t first, std::uint32_t size,
                     std::uint64_t window, std::vector<WordId>& buffer) {
  const std::uint64_t end = std::min(first + size, corpus.size());
  const std::uint64_t from = first - std::min(first, window);
  const std::uint64_t to = std::min(end + window, corpus.size());
  // The first chunk is the shorter, and growing for the second would hold both at once.
  buffer.reserve(std::min(size + 2 * window, corpus.size()));
  return {corpus.read(from, to - from, buffer), static_cast<std::uint32_t>(first - from),
          static_cast<std::uint32_t>(end - from)};
}

}  // namespace

std::uint64_t CountPlan::least_memory(std::uint64_t words) {
  return kSharedBytesPerWord * words + worker_bytes(words, kLeastBand) +
         kBytesPerEntry * kLeastChunk;
}

CountPlan CountPlan::make(std::uint32_t words, std::uint64_t memory, unsigned threads,
                          std::uint64_t gpu_bytes) {
  memory = std::max(memory, least_memory(words)) - kSharedBytesPerWord * words;
  const std::uint64_t band_cells =
      gpu_bytes != 0
          ? kGpuBand
          : std::clamp(memory / 8 / threads / kBytesPerBandCell, kLeastBand, kLargestBand);
  const std::uint64_t largest_band = std::max<std::uint64_t>(band_cells, words);
  const std::uint64_t each =
      worker_bytes(words, band_cells) + (gpu_bytes != 0 ? 2 * sizeof(Cell) * largest_band : 0);
  const std::uint64_t workers = std::clamp<std::uint64_t>(memory / 2 / each, 1, threads);

  const auto share_of = [](std::uint64_t all, std::uint64_t taken, std::uint64_t bytes_each) {
    return (all - std::min(all, taken)) / bytes_each;
  };
  std::uint64_t entries = share_of(memory, workers * each, kBytesPerEntry);
  if (gpu_bytes != 0) {
    const std::uint64_t band_bytes = kGpuBytesPerBandCell * largest_band;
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
  const std::uint64_t window = weights.size();
  const std::vector<Band> bands = cut_bands(vocabulary, window, plan.band_cells);
  const BandWork work{bands.size(), plan.workers, plan.buffer_bytes};
  const auto write_matrix = [&](const BandSource& source, std::string_view stage) {
    work.write(source, encode, [&](std::size_t band, std::string_view bytes) {
      out(bytes);
      progress(stage, band + 1, bands.size());
    });
  };

  std::unique_ptr<PairCounter> counter = make_counter({vocabulary.size(), weights, plan.workers});
  const BandSource chunk_cells = [&](std::size_t band, unsigned worker, const CellSink& sink) {
    counter->count(bands[band], worker, sink);
  };
  std::vector<WordId> buffer;
  if (corpus.size() <= plan.chunk_entries) {
    counter->load(read_chunk(corpus, 0, plan.chunk_entries, window, buffer));
    return write_matrix(chunk_cells, "counting");
  }

  CellRuns runs(vocabulary.size(), work, plan.fan_in, folder);
  for (std::uint64_t first = 0; first < corpus.size(); first += plan.chunk_entries) {
    progress("counting", first, corpus.size());
    counter->load(read_chunk(corpus, first, plan.chunk_entries, window, buffer));
    runs.add(chunk_cells);
  }
  counter.reset();
  write_matrix(runs.sum(), "merging");
}

}  // namespace gpuidx
