// The CUDA word2vec trainer with its tuning laid open, for tests. Includes nothing of CUDA.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/cuda/inverter.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

// bench/gpu_training.py judges these, by the vectors' scores and the speed.
struct Word2vecTuning {
  std::uint32_t warps = 0;  // by default, as many as the job and the GPU have room for
  std::uint32_t warps_per_multiprocessor = 8;
  double windows_per_warp = 30'000;   // in the whole training, at the least
  std::uint32_t warps_per_block = 8;  // of text
  // A document's own words are frequent within it, so a short batch gets fewer warps.
  std::uint32_t most_warps_per_block = 32;
  std::uint32_t step_batches = 16;
  // A row's change is cut once the rate times the pairs that other warps train on it passes this.
  float most_unseen_change = 2;
};

namespace GPUIDX_SIMT {

std::unique_ptr<Word2vecTrainer> make_word2vec(const Word2vecJob& job, int ordinal,
                                               unsigned threads, const Word2vecTuning& tuning);

}  // namespace GPUIDX_SIMT
}  // namespace gpuidx
