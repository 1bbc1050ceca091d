#pragma once

#include "kernels/cuda/runtime.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx::GPUIDX_SIMT {

struct BlockSettings {
  BlockChoices choices;
  float rate;
};

// Warps that hold a row at the same time do not see each other's changes, and the sum of too many
// would overshoot. So a change is divided by the rate times the word's crowding, if that is
// above 1.
struct SharedRows {
  float* values;
  const float* crowding;
};

struct DeviceWindows {
  Word2vecShape shape;
  SharedRows input;
  SharedRows output;
  const NoiseColumn* noise;
  ConstNumbers entries;  // subsampled, with a boundary before and after each block, and then unset
  ConstNumbers starts;   // of each block, and then the number of entries
  DeviceSpan<const BlockSettings> blocks;
};

// Cuts the entries into as many stretches as there are `losses`, and gives each to a warp, which
// adds to its loss.
void train_windows(const Stream& stream, const DeviceWindows& windows, DeviceArray<float>& scratch,
                   DeviceSpan<Loss> losses);

}  // namespace gpuidx::GPUIDX_SIMT
