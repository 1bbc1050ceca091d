// Trains word2vec on blocks of word ids. kernels/common/word2vec_rules.h says how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/common/word2vec_rules.h"

namespace gpuidx {

struct Gpu;

enum class Architecture : std::uint8_t { kSkipGram, kCbow };

enum class Word2vecMatrix : std::uint8_t { kInput, kOutput };

struct Word2vecShape {
  static constexpr std::uint32_t kLineFloats = 16;

  Architecture architecture;
  std::uint32_t words;
  std::uint32_t dimension;
  std::uint32_t window;
  std::uint32_t negatives;

  // A row is padded with zeros to whole cache lines.
  GPUIDX_HOST_DEVICE std::size_t stride() const {
    return (dimension + kLineFloats - 1) / kLineFloats * kLineFloats;
  }
};

// Everything that it points to must outlive the trainer.
struct Word2vecJob {
  Word2vecShape shape;
  float* input;  // a row a word, aligned to a cache line
  float* output;
  std::span<const std::uint32_t> keep_up_to;  // each word's chance to survive subsampling
  std::span<const NoiseColumn> noise;
  // About how many updates each of the first words' rows will get in the whole training, and how
  // many windows there will be. They bound how thinly the work may be spread.
  std::span<const float> updates;
  double windows;

  float* rows(Word2vecMatrix matrix) const {
    return matrix == Word2vecMatrix::kInput ? input : output;
  }
};

struct TextBlock {
  static constexpr std::uint32_t kMostEntries = 1U << 16;

  std::span<const WordId> entries;  // with kBoundary where a window must stop
  std::uint64_t key;
  float rate;
};

struct Loss {
  double sum = 0;
  std::uint64_t terms = 0;

  GPUIDX_HOST_DEVICE Loss operator+(const Loss& other) const {
    return {sum + other.sum, terms + other.terms};
  }
};

class Word2vecTrainer {
 public:
  // Gives a block by its number, which may lie in the buffer. Several threads may call it at once.
  using ReadBlock = std::function<TextBlock(std::uint32_t, std::vector<WordId>& buffer)>;

  virtual ~Word2vecTrainer() = default;

  // How many blocks are worth one call to train().
  virtual std::uint32_t step_blocks() const = 0;

  virtual Loss train(std::uint32_t blocks, const ReadBlock& read) = 0;

  // Brings the job's rows up to date.
  virtual void fetch() = 0;

  // These copy whole rows, with their padding, out of and into those that it trains.
  virtual void get_rows(Word2vecMatrix matrix, WordId first, std::span<float> values) = 0;
  virtual void put_rows(Word2vecMatrix matrix, WordId first, std::span<const float> values) = 0;
};

// One thread takes the windows in order. Several share the rows without locks.
std::unique_ptr<Word2vecTrainer> make_cpu_word2vec(const Word2vecJob& job, unsigned threads);

// The most that each of its threads takes.
std::uint64_t cpu_word2vec_thread_bytes(const Word2vecShape& shape);

// About a thousand warps share the rows, unless the job is small. The threads read blocks for them.
std::unique_ptr<Word2vecTrainer> make_cuda_word2vec(const Word2vecJob& job, const Gpu& gpu,
                                                    unsigned threads = 1);

// What its steps take beside the model and the tables, on the GPU and on the host.
inline constexpr std::size_t kCudaWord2vecBytes = std::size_t{768} << 20;
inline constexpr std::size_t kCudaWord2vecHostBytes = std::size_t{256} << 20;

}  // namespace gpuidx
