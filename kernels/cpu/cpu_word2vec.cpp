// Threads take blocks in turn and update the shared rows without locks (Hogwild). The rows of the
// most frequent words would pass from core to core all the time, so each thread trains its own copy
// of those, and adds its share of their change to the shared rows after each block.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "kernels/common/parallel.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/word2vec_windows.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {
namespace {

// Long enough that threads seldom wait for the last block, and short enough to show progress.
constexpr std::uint32_t kStepBlocksPerThread = 24;

// The threads' changes to a copied row are averaged, since their sum would overshoot. So a row is
// copied only if one thread's updates alone are enough to train it. At a quarter of this, CBOW
// solved a tenth fewer analogies in bench/word2vec.py.
constexpr float kUpdatesThatTrainRow = 20'000;
constexpr std::size_t kMostOwnFloats = std::size_t{1} << 16;

// A thread's copy of a matrix's first rows.
class OwnRows {
 public:
  OwnRows(float* shared, std::uint32_t count, std::size_t stride)
      : floats_(count * stride),
        copies_(2 * floats_),
        rows_{shared, copies_.data(), count, stride} {}

  const ThreadRows& rows() const { return rows_; }

  void take() {
    std::copy_n(rows_.shared, floats_, rows_.own);
    std::copy_n(rows_.own, floats_, taken());
  }

  void give_back(float share) {
    const float* const before = taken();
#pragma omp simd
    for (std::size_t i = 0; i < floats_; ++i) rows_.shared[i] += share * (rows_.own[i] - before[i]);
  }

 private:
  float* taken() const { return rows_.own + floats_; }

  std::size_t floats_;
  HugeArray<float> copies_;
  ThreadRows rows_;
};

std::uint32_t count_sets(std::uint32_t entries) {
  return (entries / BlockChoices::kRunWindows + 2) * BlockChoices::kRunSets;
}

class Worker {
 public:
  Worker(const Word2vecJob& job, std::uint32_t own_rows, unsigned threads)
      : job_(job),
        share_(1.0F / static_cast<float>(threads)),
        input_(job.input, own_rows, job.shape.stride()),
        output_(job.output, own_rows, job.shape.stride()),
        scratch_(3 * job.shape.stride()) {}

  Loss train(std::uint32_t number, const Word2vecTrainer::ReadBlock& read) {
    const TextBlock block = read(number, buffer_);
    const BlockChoices choices(block.key, block.entries.size());
    const std::span<const WordId> entries = subsample(block.entries, choices);
    input_.take();
    output_.take();
    const Loss loss = train_windows({job_.shape, entries, find_input_rows(entries),
                                     draw_targets(entries.size(), choices), output_.rows(), choices,
                                     block.rate, filler(), filler() + job_.shape.stride()});
    input_.give_back(share_);
    output_.give_back(share_);
    return loss;
  }

 private:
  std::span<const WordId> subsample(std::span<const WordId> entries, BlockChoices choices) {
    WordId* const kept = kept_.reserve(entries.size() + WindowWork::kLookAhead + 1);
    const std::uint32_t* const keep_up_to = job_.keep_up_to.data();
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      const bool is_boundary = entries[i] == kBoundary;
      kept[count] = entries[i];
      count += is_boundary | choices.keeps(i, keep_up_to[is_boundary ? 0 : entries[i]]);
    }
    std::fill_n(kept + count, WindowWork::kLookAhead + 1, kBoundary);
    return {kept, count};
  }

  float* const* find_input_rows(std::span<const WordId> entries) {
    const std::size_t count = entries.size() + WindowWork::kLookAhead + 1;
    float** const rows = input_rows_.reserve(count);
    const ThreadRows input = input_.rows();
    std::transform(entries.data(), entries.data() + count, rows,
                   [&](WordId word) { return input[word == kBoundary ? 0 : word]; });
    return rows;
  }

  float* const* draw_targets(std::uint32_t entries, BlockChoices choices) {
    const Word2vecShape shape = job_.shape;
    const std::uint32_t set_size = WindowWork::set_size(shape.negatives);
    const std::uint32_t sets = count_sets(entries);
    float** const rows = target_rows_.reserve(sets * set_size);
    std::fill_n(rows, sets * set_size, filler());
    const ThreadRows output = output_.rows();
    for (std::uint32_t set = 0, draw = 0; set < sets; ++set) {
      for (std::uint32_t place = 1; place <= shape.negatives; ++place, ++draw) {
        rows[set * set_size + place] = output[choices.noise(draw, job_.noise.data(), shape.words)];
      }
    }
    return rows;
  }

  float* filler() const { return scratch_.data(); }

  Word2vecJob job_;
  float share_;
  OwnRows input_;
  OwnRows output_;
  HugeArray<float> scratch_;
  std::vector<WordId> buffer_;
  HugeArray<WordId> kept_;
  HugeArray<float*> input_rows_;
  HugeArray<float*> target_rows_;
};

std::uint32_t count_own_rows(const Word2vecJob& job, unsigned threads) {
  if (threads == 1) return 0;
  const std::size_t most = std::min(job.updates.size(), kMostOwnFloats / job.shape.stride());
  std::uint32_t count = 0;
  while (count < most && job.updates[count] >= kUpdatesThatTrainRow * threads) ++count;
  return count;
}

class CpuWord2vec final : public Word2vecTrainer {
 public:
  CpuWord2vec(const Word2vecJob& job, unsigned threads) : job_(job) {
    const std::uint32_t own_rows = count_own_rows(job, threads);
    for (unsigned i = 0; i < threads; ++i) workers_.emplace_back(job, own_rows, threads);
  }

  std::uint32_t step_blocks() const override { return kStepBlocksPerThread * workers_.size(); }

  Loss train(std::uint32_t blocks, const ReadBlock& read) override {
    std::vector<Loss> losses(blocks);
    std::atomic<std::uint32_t> next = 0;
    run_in_parallel(workers_.size(), workers_.size(), [&](std::size_t worker) {
      for (std::uint32_t block = next++; block < blocks; block = next++) {
        losses[block] = workers_[worker].train(block, read);
      }
    });
    return std::reduce(losses.begin(), losses.end());
  }

  void fetch() override {}

  void get_rows(Word2vecMatrix matrix, WordId first, std::span<float> values) override {
    std::copy_n(job_.rows(matrix) + first * job_.shape.stride(), values.size(), values.data());
  }

  void put_rows(Word2vecMatrix matrix, WordId first, std::span<const float> values) override {
    std::ranges::copy(values, job_.rows(matrix) + first * job_.shape.stride());
  }

 private:
  Word2vecJob job_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Word2vecTrainer> make_cpu_word2vec(const Word2vecJob& job, unsigned threads) {
  return std::make_unique<CpuWord2vec>(job, threads);
}

std::uint64_t cpu_word2vec_thread_bytes(const Word2vecShape& shape) {
  constexpr std::uint64_t kEntries = TextBlock::kMostEntries;
  const std::uint64_t places = count_sets(kEntries) * WindowWork::set_size(shape.negatives);
  // The places may round up to a huge page.
  return 2 * kEntries * sizeof(WordId) + (kEntries + 2 * places) * sizeof(float*) +
         (4 * kMostOwnFloats + 3 * shape.stride()) * sizeof(float);
}

}  // namespace gpuidx
