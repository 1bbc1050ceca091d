// The CUDA path's stages, in order. docs/gpu.md describes them.
#include "kernels/cuda/inverter.h"

#include <algorithm>
#include <utility>

#include "kernels/cuda/merge.h"
#include "kernels/cuda/pack.h"
#include "kernels/cuda/runs.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/sort.h"
#include "kernels/cuda/stop_words.h"
#include "kernels/cuda/term_ids.h"
#include "kernels/cuda/text_feed.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

class CudaInverter final : public Inverter {
 public:
  CudaInverter(InverterOptions options, int ordinal, const CudaTuning& tuning)
      : options_(std::move(options)),
        ordinal_(ordinal),
        tuning_(tuning),
        stream_(tuning.observer),
        feed_(stream_, options_.rules, tuning) {}

  ~CudaInverter() override { cudaSetDevice(ordinal_); }

  bool full() const override {
    return std::max(feed_.entries(), feed_.documents()) >= options_.max_entries ||
           feed_.spellings().size() >= options_.max_spellings ||
           feed_.spellings().bytes() / kUsualSpellingBytes >= options_.max_spellings;
  }

  void add(const TextBatch& batch) override {
    use_device(ordinal_);
    feed_.add(batch);
  }

  PackedSegment finish() override {
    use_device(ordinal_);
    const EntryStream input = feed_.take(spellings_);
    const auto starts = stream_.download(input.starts, host_starts_);
    const Lexicon& lexicon = options_.fold(spellings_);
    stream_.synchronize();
    stream_.stage_done("fold (host)");

    const Terms terms =
        numbering_.renumber(stream_, sorter_, lexicon, tuning_.histogram_replicas, input.entries);
    sort_blocks(input, starts, terms);
    const PostingLists lists = merger_.merge(stream_, reducer_.blocks());
    stream_.stage_done("merge");
    merger_.check_counts(stream_, lists, terms);
    stream_.stage_done("check");

    const InvertedSegment inverted{terms, lists, input, stop_words_.lengths(),
                                   stop_words_.count_removed(stream_)};
    PackedSegment packed = packer_.pack(stream_, inverted, options_.counts_only);
    packed.dictionary = &lexicon.terms;
    return packed;
  }

 private:
  // Blocks are whole documents, so no posting is split between two.
  void sort_blocks(const EntryStream& input, std::span<const std::uint32_t> starts,
                   const Terms& terms) {
    stop_words_.start(stream_, terms, input.documents());
    reducer_.start(stream_, terms.ids.size());
    for (auto first = starts.begin(); *first < starts.back();) {
      const auto past_limit = std::upper_bound(first, starts.end(), *first + tuning_.sort_entries);
      const auto next = std::max(past_limit - 1, first + 1);
      stop_words_.select(stream_, input, *first, *next, sorter_);
      stream_.stage_done("stop words");
      const Pairs sorted = sorter_.sort(stream_, terms.ids.size());
      stream_.stage_done("sort");
      reducer_.add(stream_, sorted);
      stream_.stage_done("reduce runs");
      first = next;
    }
  }

  InverterOptions options_;
  int ordinal_;
  CudaTuning tuning_;
  Stream stream_;
  TextFeed feed_;
  StringList spellings_;
  PinnedArray<std::uint32_t> host_starts_;
  TermNumbering numbering_;
  StopWordFilter stop_words_;
  PairSorter sorter_;
  RunReducer reducer_;
  BlockMerger merger_;
  SegmentPacker packer_;
};

}  // namespace

std::unique_ptr<Inverter> make_inverter(InverterOptions options, int ordinal,
                                        const CudaTuning& tuning) {
  use_device(ordinal);
  options.max_entries = std::min(options.max_entries, kMaxSegmentEntries / 4);
  // full() is up to three chunks late, so they must be small beside a segment.
  const std::uint32_t small = std::min(options.max_entries / 16, options.max_spellings) * 4;
  CudaTuning fitted = tuning;
  fitted.chunk_bytes = std::min(tuning.chunk_bytes, std::max(small, kTileBytes));
  return std::make_unique<CudaInverter>(std::move(options), ordinal, fitted);
}

}  // namespace gpuidx::GPUIDX_SIMT
