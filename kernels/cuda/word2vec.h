// The CUDA word2vec trainer with its tuning laid open, for tests. Includes nothing of CUDA.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/cuda/inverter.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

struct Word2vecTuning {
  std::uint32_t step_blocks = 512;
  // Warps overwrite each other's updates of a frequent word, so each must have enough windows to
  // train such words alone.
  double windows_per_warp = 100'000;
  std::uint32_t most_warps = 4096;
};

namespace GPUIDX_SIMT {

std::unique_ptr<Word2vecTrainer> make_word2vec(const Word2vecJob& job, int ordinal,
                                               const Word2vecTuning& tuning);

}  // namespace GPUIDX_SIMT
}  // namespace gpuidx
