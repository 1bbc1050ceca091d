// A step of word2vec goes in batches. While the device subsamples and trains one, the host's
// threads lay the blocks of the next end to end.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "kernels/common/parallel.h"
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

// For each word, how many pairs that other warps are training have its row, as a multiple of the
// tuning's limit.
std::vector<float> find_crowding(const Word2vecJob& job, Word2vecMatrix matrix, std::uint32_t warps,
                                 const Word2vecTuning& tuning) {
  const Word2vecShape& shape = job.shape;
  const double contexts = shape.window + 1;  // on average
  const double others = (warps - 1) / tuning.most_unseen_change;
  const bool is_input = matrix == Word2vecMatrix::kInput;
  double pairs = is_input ? shape.negatives + 1 : 1;  // of a row, in a window that has it
  if (shape.architecture == Architecture::kSkipGram) pairs *= contexts;

  std::vector<float> crowding(shape.words);
  for (WordId word = 0; word < job.updates.size(); ++word) {
    crowding[word] = static_cast<float>(others * pairs * job.updates[word] / job.windows);
  }
  if (is_input) return crowding;
  const double of_column = others * pairs * shape.negatives / shape.words;
  for (WordId word = 0; word < shape.words; ++word) {
    const double own = job.noise[word].share * 0x1p-32;
    crowding[word] += static_cast<float>(of_column * own);
    crowding[job.noise[word].alias] += static_cast<float>(of_column * (1 - own));
  }
  return crowding;
}

std::uint32_t count_warps(const Word2vecJob& job, int ordinal, const Word2vecTuning& tuning) {
  if (tuning.warps != 0) return tuning.warps;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "be described");
  const double most = properties.multiProcessorCount * tuning.warps_per_multiprocessor;
  return static_cast<std::uint32_t>(std::clamp(job.windows / tuning.windows_per_warp, 1.0, most));
}

// A BlockText in pinned memory.
struct HostBatch {
  PinnedArray<WordId> entries;
  PinnedArray<std::uint32_t> starts;
  PinnedArray<BlockSettings> blocks;
};

class CudaWord2vec final : public Word2vecTrainer {
 public:
  CudaWord2vec(const Word2vecJob& job, int ordinal, unsigned threads, const Word2vecTuning& tuning)
      : shape_(job.shape),
        ordinal_(ordinal),
        threads_(threads),
        warps_(count_warps(job, ordinal, tuning)),
        most_warps_per_block_(tuning.most_warps_per_block),
        batch_blocks_(divide_up(warps_, tuning.warps_per_block)),
        step_blocks_(batch_blocks_ * tuning.step_batches),
        input_(stream_, shape_, job.input),
        output_(stream_, shape_, job.output),
        buffers_(batch_blocks_) {
    const auto of_input = find_crowding(job, Word2vecMatrix::kInput, warps_, tuning);
    const auto of_output = find_crowding(job, Word2vecMatrix::kOutput, warps_, tuning);
    stream_.upload(of_input, input_crowding_);
    stream_.upload(of_output, output_crowding_);
    stream_.upload(job.keep_up_to, keep_up_to_);
    stream_.upload(job.noise, noise_);
    stream_.synchronize();
  }

  ~CudaWord2vec() override { cudaSetDevice(ordinal_); }

  std::uint32_t step_blocks() const override { return step_blocks_; }

  Loss train(std::uint32_t blocks, const ReadBlock& read) override {
    use_device(ordinal_);
    stream_.zeroed(losses_, warps_);
    const std::uint32_t batches = divide_up(blocks, batch_blocks_);
    for (std::uint32_t i = 0; i < batches; ++i) {
      HostBatch& batch = batches_[i % batches_.size()];
      gather(blocks * i / batches, blocks * (i + 1) / batches, read, batch);
      stream_.synchronize();
      train_batch(batch);
    }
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

  void gather(std::uint32_t first, std::uint32_t end, const ReadBlock& read, HostBatch& batch) {
    std::vector<TextBlock> blocks(end - first);
    run_in_parallel(blocks.size(), threads_,
                    [&](std::size_t i) { blocks[i] = read(first + i, buffers_[i]); });
    use_device(ordinal_);
    const std::span starts = batch.starts.reset(blocks.size() + 1);
    const std::span settings = batch.blocks.reset(blocks.size());
    starts[0] = 1;
    for (std::size_t i = 0; const TextBlock& block : blocks) {
      settings[i] = {BlockChoices(block.key, block.entries.size()), block.rate};
      starts[i + 1] = starts[i] + block.entries.size() + 1;
      ++i;
    }
    const std::span entries = batch.entries.reset(starts.back());
    entries[0] = kBoundary;
    run_in_parallel(blocks.size(), threads_, [&](std::size_t i) {
      *std::ranges::copy(blocks[i].entries, &entries[starts[i]]).out = kBoundary;
    });
  }

  void train_batch(const HostBatch& batch) {
    const BlockText text{stream_.upload(batch.entries.span(), entries_),
                         stream_.upload(batch.starts.span(), starts_),
                         stream_.upload(batch.blocks.span(), blocks_)};
    const Numbers places =
        lay_out(stream_, places_, text.entries.size(), Survives{text, keep_up_to_.span()});
    const Numbers kept = kept_.reset(text.entries.size());
    const Numbers kept_starts = kept_starts_.reset(text.starts.size());
    for_each_index(stream_, text.entries.size(), Compact{text, places, kept, kept_starts});
    const DeviceWindows windows{.shape = shape_,
                                .input = {input_.data(), input_crowding_.span().data()},
                                .output = {output_.data(), output_crowding_.span().data()},
                                .noise = noise_.span().data(),
                                .entries = kept,
                                .starts = kept_starts,
                                .blocks = text.blocks};
    const std::uint32_t warps = std::min(warps_, most_warps_per_block_ * text.blocks.size());
    train_windows(stream_, windows, scratch_, losses_.span().slice(0, warps));
  }

  Word2vecShape shape_;
  int ordinal_;
  unsigned threads_;
  std::uint32_t warps_;
  std::uint32_t most_warps_per_block_;
  std::uint32_t batch_blocks_;
  std::uint32_t step_blocks_;
  Stream stream_;
  DeviceRows input_;
  DeviceRows output_;
  DeviceArray<float> input_crowding_;
  DeviceArray<float> output_crowding_;
  DeviceArray<std::uint32_t> keep_up_to_;
  DeviceArray<NoiseColumn> noise_;

  std::vector<std::vector<WordId>> buffers_;
  std::array<HostBatch, 2> batches_;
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
                                               unsigned threads, const Word2vecTuning& tuning) {
  use_device(ordinal);
  if (job.shape.words * job.shape.stride() / Word2vecShape::kLineFloats >> 32 != 0) {
    throw DeviceError("a matrix on a GPU may take at most 256 GiB");
  }
  return std::make_unique<CudaWord2vec>(job, ordinal, threads, tuning);
}

}  // namespace gpuidx::GPUIDX_SIMT
