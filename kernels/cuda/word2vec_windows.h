#pragma once

#include "kernels/cuda/runtime.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx::GPUIDX_SIMT {

struct BlockSettings {
  BlockChoices choices;
  float rate;
};

struct DeviceWindows {
  Word2vecShape shape;
  float* input;
  float* output;
  const NoiseColumn* noise;
  ConstNumbers entries;  // subsampled, with a boundary before and after each block
  ConstNumbers starts;   // of each block, and then the number of entries
  DeviceSpan<const BlockSettings> blocks;
};

// Cuts the entries into as many stretches as there are `losses`, and gives each to a warp.
void train_windows(const Stream& stream, const DeviceWindows& windows, DeviceArray<float>& scratch,
                   DeviceSpan<Loss> losses);

}  // namespace gpuidx::GPUIDX_SIMT
