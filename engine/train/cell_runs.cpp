#include "engine/train/cell_runs.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "engine/train/raw_bytes.h"
#include "kernels/common/byte_reader.h"

namespace gpuidx {
namespace {

constexpr WordId kNoRow = kBoundary;
constexpr WordId kBeforeFirstColumn = -1;

void encode_run(std::span<const Cell> cells, ByteWriter& out) {
  WordId row = kNoRow;
  WordId column = 0;
  for (const Cell& cell : cells) {
    if (cell.row != row) {
      out.varint(0);
      out.varint(row = cell.row);
      column = kBeforeFirstColumn;
    }
    out.varint(cell.column - std::exchange(column, cell.column));
    out.varint(cell.sum);
  }
}

// Reads one band of one run.
class RunReader {
 public:
  RunReader(const Spool& file, std::uint64_t offset_table, std::size_t band) : file_(&file) {
    std::array<std::uint64_t, 2> range{};
    file.read(offset_table + band * sizeof(range[0]), std::as_writable_bytes(std::span(range)));
    next_ = offset_table - range[0];
    end_ = offset_table - range[1];
    add_row([](WordId, std::uint64_t) {});
  }

  WordId row() const { return row_; }

  // Adds the cells up to the next row mark.
  template <class Add>
  void add_row(Add add) {
    ByteReader in = in_;
    for (WordId column = kBeforeFirstColumn;;) {
      if (in.rest().size() < kLongestEntry) in = refill(in.rest().size());
      if (in.empty()) return void(row_ = kNoRow);
      const WordId gap = in.varint();
      const std::uint64_t value = in.varint();
      if (gap == 0) {
        in_ = in;
        return void(row_ = value);
      }
      add(column += gap, value);
    }
  }

 private:
  static constexpr std::size_t kLongestEntry = 15;

  ByteReader refill(std::size_t unread) {
    if (next_ == end_) return ByteReader({view_.data() + view_.size() - unread, unread});
    next_ -= unread;
    const std::size_t size = std::min<std::uint64_t>(CellRuns::kBytesPerOpenRun, end_ - next_);
    view_ = file_->view(next_, size, buffer_);
    next_ += size;
    return ByteReader({view_.data(), size});
  }

  const Spool* file_;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  std::vector<char> buffer_;
  std::span<const char> view_;
  ByteReader in_;
  WordId row_ = kNoRow;
};

void merge_band(std::span<RunReader> runs, RowAccumulator& accumulator, const CellSink& sink) {
  while (!runs.empty()) {
    const WordId row = std::ranges::min_element(runs, {}, &RunReader::row)->row();
    if (row == kNoRow) break;
    accumulator.sum_sparse_row(row, sink, [&](auto add) {
      for (RunReader& run : runs) {
        while (run.row() == row) run.add_row(add);
      }
    });
  }
  accumulator.flush(sink);
}

// A run's table, for the bands that have these offsets.
std::vector<std::uint64_t> offset_table(std::span<const std::uint64_t> offsets) {
  std::vector<std::uint64_t> table;
  for (const std::uint64_t offset : offsets) table.push_back(offsets.back() - offset);
  return table;
}

// Each rank's first band, and then the number of bands.
std::vector<std::size_t> cut_stretches(std::span<const std::uint64_t> offsets, Cluster& cluster) {
  std::vector<float> sizes(offsets.size() - 1);
  std::ranges::transform(offsets.subspan(1), offsets, sizes.begin(), std::minus());
  cluster.sum(sizes);
  const double each = std::accumulate(sizes.begin(), sizes.end(), 0.0) / cluster.size();
  std::vector<std::size_t> cuts{0};
  double before = 0;
  for (std::size_t band = 0; band < sizes.size(); before += sizes[band++]) {
    while (cuts.size() < cluster.size() && before >= each * cuts.size()) cuts.push_back(band);
  }
  cuts.resize(cluster.size() + 1, sizes.size());
  return cuts;
}

}  // namespace

void BandWork::write(const BandSource& source, const CellEncoder& encode,
                     const WritePiece& out) const {
  const auto make = [&](std::size_t band, unsigned worker, const PieceOutput& piece) {
    source(band, worker, [&](std::span<const Cell> cells) {
      piece([&encode, &cells](ByteWriter& bytes) { encode(cells, bytes); });
    });
  };
  write_in_order(bands, workers, buffer_bytes, make, out);
}

CellRuns::CellRuns(std::uint32_t words, const BandWork& work, std::size_t fan_in,
                   std::filesystem::path folder)
    : words_(words), work_(work), fan_in_(fan_in), folder_(std::move(folder)) {}

void CellRuns::add(const BandSource& source) {
  make_room();
  write_run(0, source);
}

// A stretch of a run's bands, with a table of its own, is a run. In each round every rank sends one
// and receives one.
void CellRuns::deal(Cluster& cluster) {
  if (cluster.size() == 1) return;
  const Tier mine = take_as_one_run();
  std::vector<std::uint64_t> offsets(work_.bands + 1);
  mine.file->read(mine.offset_tables.front(), std::as_writable_bytes(std::span(offsets)));
  for (std::uint64_t& offset : offsets) offset = mine.offset_tables.front() - offset;
  const std::vector<std::size_t> cuts = cut_stretches(offsets, cluster);
  work_.bands = cuts[cluster.rank() + 1] - cuts[cluster.rank()];

  for (unsigned round = 0; round < cluster.size(); ++round) {
    const unsigned taker = (cluster.rank() + round) % cluster.size();
    const auto stretch = std::span(offsets).first(cuts[taker + 1] + 1).subspan(cuts[taker]);
    const auto send_run = [&](const ByteSink& out) {
      mine.file->copy_to(out, stretch.front(), stretch.back());
      const std::vector<std::uint64_t> table = offset_table(stretch);
      out(as_chars(std::span(table)));
    };
    make_room();
    Tier& tier = open_tier(0);
    pass_on(cluster, taker, send_run, [&](std::string_view bytes) { tier.file->append(bytes); });
    tier.offset_tables.push_back(tier.file->size() - (work_.bands + 1) * sizeof(offsets[0]));
  }
}

BandSource CellRuns::sum() { return sum_of(0, tiers_.size()); }

void CellRuns::make_room() {
  for (std::size_t tier = 0; tier < tiers_.size(); ++tier) {
    if (tiers_[tier].offset_tables.size() == fan_in_) promote(tier);
  }
}

CellRuns::Tier& CellRuns::open_tier(std::size_t tier) {
  if (tier == tiers_.size()) tiers_.emplace_back();
  if (!tiers_[tier].file) tiers_[tier].file = std::make_unique<Spool>(folder_, 0);
  return tiers_[tier];
}

CellRuns::Tier CellRuns::take_as_one_run() {
  if (tiers_.size() != 1 || tiers_.front().offset_tables.size() != 1)
    write_run(tiers_.size(), sum());
  return std::move(std::exchange(tiers_, {}).back());
}

void CellRuns::write_run(std::size_t tier, const BandSource& source) {
  Spool& file = *open_tier(tier).file;
  std::vector<std::uint64_t> offsets(work_.bands + 1, file.size());
  work_.write(source, encode_run, [&](std::size_t band, std::string_view bytes) {
    file.append(bytes);
    offsets[band + 1] = file.size();
  });
  tiers_[tier].offset_tables.push_back(file.size());
  const std::vector<std::uint64_t> table = offset_table(offsets);
  file.append(as_chars(std::span(table)));
}

void CellRuns::promote(std::size_t tier) {
  write_run(tier + 1, sum_of(tier, tier + 1));
  tiers_[tier] = {};
}

BandSource CellRuns::sum_of(std::size_t first_tier, std::size_t end_tier) {
  while (accumulators_.size() < work_.workers) accumulators_.emplace_back(words_);
  return [=, this](std::size_t band, unsigned worker, const CellSink& sink) {
    std::vector<RunReader> runs;
    for (std::size_t tier = first_tier; tier < end_tier; ++tier) {
      for (const std::uint64_t table : tiers_[tier].offset_tables) {
        runs.emplace_back(*tiers_[tier].file, table, band);
      }
    }
    merge_band(runs, accumulators_[worker], sink);
  };
}

}  // namespace gpuidx
