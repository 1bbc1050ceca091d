// A step of word2vec: the host lays its blocks end to end, and the device subsamples and trains.
#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/cuda/kernel.h"
#include "kernels/cuda/word2vec.h"
#include "kernels/cuda/word2vec_windows.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// The entries as they were read, with a boundary before and after each block.
struct BlockText {
  ConstNumbers entries;
  ConstNumbers starts;  // of each block, and then the number of entries
  DeviceSpan<const BlockSettings> blocks;
};

struct Survives {
  __device__ std::uint32_t operator()(std::uint32_t i) const {
    const WordId word = text.entries[i];
    if (word == kBoundary) return 1;
    const std::uint32_t block = find_range(text.starts, i);
    return text.blocks[block].choices.keeps(i - text.starts[block], keep_up_to[word]) ? 1 : 0;
  }

  BlockText text;
  ConstNumbers keep_up_to;
};

struct Compact {
  __device__ void operator()(std::uint32_t i) const {
    if (places[i + 1] != places[i]) kept[places[i]] = text.entries[i];
    if (i < text.starts.size()) kept_starts[i] = places[text.starts[i]];
  }

  BlockText text;
  ConstNumbers places;
  Numbers kept;
  Numbers kept_starts;
};

// A matrix in units large enough for a DeviceSpan to count.
class DeviceRows {
 public:
  DeviceRows(const Stream& stream, const Word2vecShape& shape, float* host)
      : host_(reinterpret_cast<Line*>(host)),
        lines_(shape.words * shape.stride() / Word2vecShape::kLineFloats),
        memory_(static_cast<Line*>(DeviceMemory::allocate(lines_ * sizeof(Line)))) {
    stream.upload({host_, lines_}, span());
  }

  float* data() const { return reinterpret_cast<float*>(memory_.get()); }
  void download(const Stream& stream) const { stream.download(span(), host_); }

 private:
  struct Line {
    float values[Word2vecShape::kLineFloats];
  };

  DeviceSpan<Line> span() const { return {memory_.get(), lines_}; }

  Line* host_;
  std::uint32_t lines_;
  std::unique_ptr<Line, DeviceMemory> memory_;
};

class CudaWord2vec final : public Word2vecTrainer {
 public:
  CudaWord2vec(const Word2vecJob& job, int ordinal, const Word2vecTuning& tuning)
      : shape_(job.shape),
        ordinal_(ordinal),
        step_blocks_(tuning.step_blocks),
        warps_(std::clamp<double>(job.windows / tuning.windows_per_warp, 1, tuning.most_warps)),
        input_(stream_, shape_, job.input),
        output_(stream_, shape_, job.output) {
    stream_.upload(job.keep_up_to, keep_up_to_);
    stream_.upload(job.noise, noise_);
    stream_.synchronize();
  }

  ~CudaWord2vec() override { cudaSetDevice(ordinal_); }

  std::uint32_t step_blocks() const override { return step_blocks_; }

  Loss train(std::uint32_t blocks, const ReadBlock& read) override {
    use_device(ordinal_);
    const BlockText text = upload(blocks, read);
    const Numbers places =
        lay_out(stream_, places_, text.entries.size(), Survives{text, keep_up_to_.span()});
    const Numbers kept = kept_.reset(stream_.read_last(places));
    const Numbers kept_starts = kept_starts_.reset(text.starts.size());
    for_each_index(stream_, text.entries.size(), Compact{text, places, kept, kept_starts});

    const DeviceWindows windows{shape_, input_.data(), output_.data(), noise_.span().data(),
                                kept,   kept_starts,   text.blocks};
    train_windows(stream_, windows, scratch_, losses_.reset(warps_));
    const std::span<const Loss> losses = stream_.download(losses_.span(), host_losses_);
    stream_.synchronize();
    return std::reduce(losses.begin(), losses.end());
  }

  void fetch() override {
    use_device(ordinal_);
    input_.download(stream_);
    output_.download(stream_);
    stream_.synchronize();
  }

  void get_rows(Word2vecMatrix matrix, WordId first, std::span<float> values) override {
    copy_now(values.data(), row(matrix, first), values.size_bytes(), cudaMemcpyDeviceToHost);
  }

  void put_rows(Word2vecMatrix matrix, WordId first, std::span<const float> values) override {
    copy_now(row(matrix, first), values.data(), values.size_bytes(), cudaMemcpyHostToDevice);
  }

 private:
  float* row(Word2vecMatrix matrix, WordId word) const {
    return (matrix == Word2vecMatrix::kInput ? input_ : output_).data() + word * shape_.stride();
  }

  void copy_now(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    use_device(ordinal_);
    stream_.copy(to, from, bytes, kind);
    stream_.synchronize();
  }

  BlockText upload(std::uint32_t blocks, const ReadBlock& read) {
    host_entries_.assign(1, kBoundary);
    host_starts_.assign(1, 1);
    host_blocks_.clear();
    for (std::uint32_t number = 0; number < blocks; ++number) {
      const TextBlock block = read(number, buffer_);
      host_entries_.insert(host_entries_.end(), block.entries.begin(), block.entries.end());
      host_entries_.push_back(kBoundary);
      host_starts_.push_back(host_entries_.size());
      host_blocks_.push_back({BlockChoices(block.key, block.entries.size()), block.rate});
    }
    return {stream_.upload(host_entries_, entries_), stream_.upload(host_starts_, starts_),
            stream_.upload(host_blocks_, blocks_)};
  }

  Word2vecShape shape_;
  int ordinal_;
  std::uint32_t step_blocks_;
  std::uint32_t warps_;
  Stream stream_;
  DeviceRows input_;
  DeviceRows output_;
  DeviceArray<std::uint32_t> keep_up_to_;
  DeviceArray<NoiseColumn> noise_;

  std::vector<WordId> buffer_;
  std::vector<WordId> host_entries_;
  std::vector<std::uint32_t> host_starts_;
  std::vector<BlockSettings> host_blocks_;
  PinnedArray<Loss> host_losses_;

  DeviceArray<WordId> entries_;
  DeviceArray<std::uint32_t> starts_;
  DeviceArray<BlockSettings> blocks_;
  DeviceArray<std::uint32_t> places_;
  DeviceArray<WordId> kept_;
  DeviceArray<std::uint32_t> kept_starts_;
  DeviceArray<float> scratch_;
  DeviceArray<Loss> losses_;
};

}  // namespace

std::unique_ptr<Word2vecTrainer> make_word2vec(const Word2vecJob& job, int ordinal,
                                               const Word2vecTuning& tuning) {
  use_device(ordinal);
  if (job.shape.words * job.shape.stride() / Word2vecShape::kLineFloats >> 32 != 0) {
    throw DeviceError("a matrix on a GPU may take at most 256 GiB");
  }
  return std::make_unique<CudaWord2vec>(job, ordinal, tuning);
}

}  // namespace gpuidx::GPUIDX_SIMT
