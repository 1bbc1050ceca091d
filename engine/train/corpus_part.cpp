// Segments interleave, so the cuts cannot be found from their list. Each rank samples some
// segments, and all choose the same cuts from all the samples.
#include "engine/train/corpus_part.h"

#include <algorithm>
#include <utility>

#include "engine/cluster/exchange.h"
#include "engine/error.h"
#include "storage/segment_reader.h"

namespace gpuidx {
namespace {

using Place = CorpusPart::Place;

constexpr std::uint64_t kMarksPerRank = 256;
constexpr std::uint64_t kPastAll = ~std::uint64_t{0};

// A place, and the entries from there to the segment's next mark.
using Mark = std::pair<Place, std::uint64_t>;

struct SegmentSample {
  std::vector<Mark> marks;
  Place last;
};

auto fields(RecordOf<SegmentSample> auto& sample) { return std::tie(sample.marks, sample.last); }

SegmentSample sample_segment(const SegmentReader& segment, std::uint64_t stride) {
  SegmentSample sample;
  for (const Run& run : segment.runs()) {
    for (std::uint32_t i = 0; i < run.documents; ++i) {
      sample.last = {run.start.input, run.start.offset, i};
      if (sample.marks.empty() || sample.marks.back().second >= stride) {
        sample.marks.emplace_back(sample.last, 0);
      }
      sample.marks.back().second += segment.documents()[run.first + i].entries;
    }
  }
  return sample;
}

// Where a rank's part begins. The marks are in order.
Place cut_for(const std::vector<Mark>& marks, unsigned rank, unsigned ranks) {
  if (rank == 0) return {};
  std::uint64_t total = 0;
  for (const Mark& mark : marks) total += mark.second;
  std::uint64_t before = 0;
  for (const auto& [place, entries] : marks) {
    if (rank < ranks && before * ranks >= total * rank) return place;
    before += entries;
  }
  return {kPastAll, kPastAll, kPastAll};
}

}  // namespace

CorpusPart::CorpusPart(const Snapshot& index, Cluster& cluster)
    : end_(kPastAll, kPastAll, kPastAll), segments_(index.segments()) {
  const unsigned ranks = cluster.size();
  if (ranks == 1) return;
  const auto [oldest, newest] = std::ranges::minmax(gather(cluster, index.commit().number));
  if (oldest != newest) {
    throw FileError(index.folder().string() +
                    ": the ranks see different commits of the index; wait for its build to end");
  }

  const std::uint64_t stride = index.commit().size.tokens / (kMarksPerRank * ranks) + 1;
  std::vector<SegmentSample> mine;
  for (std::size_t i = cluster.rank(); i < segments_.size(); i += ranks) {
    mine.push_back(sample_segment({index.segment_table(), segments_[i], Access::kScan}, stride));
  }
  const auto samples = gather(cluster, std::move(mine));
  const auto sample_of = [&](std::size_t i) -> auto& { return samples[i % ranks][i / ranks]; };

  std::vector<Mark> marks;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    marks.insert(marks.end(), sample_of(i).marks.begin(), sample_of(i).marks.end());
  }
  std::ranges::sort(marks);
  first_ = cut_for(marks, cluster.rank(), ranks);
  end_ = cut_for(marks, cluster.rank() + 1, ranks);

  std::vector<SegmentEntry> overlapping;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Place start{segments_[i].first.input, segments_[i].first.offset, 0};
    if (start < end_ && sample_of(i).last >= first_) overlapping.push_back(segments_[i]);
  }
  segments_ = std::move(overlapping);
}

Run CorpusPart::clip(Run run) const {
  const auto documents_before = [&run](const Place& place) -> std::uint32_t {
    const auto& [input, offset, document] = place;
    const DocumentOrder start{input, offset};
    if (start == run.start) return document;
    return start < run.start ? 0 : run.documents;
  };
  const std::uint32_t skipped = documents_before(first_);
  return {run.start, run.first + skipped, documents_before(end_) - skipped};
}

}  // namespace gpuidx
