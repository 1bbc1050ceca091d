#include "engine/train/validate.h"

#include <cmath>

#include "engine/require.h"
#include "engine/train/glove.h"
#include "engine/train/word2vec.h"

namespace gpuidx {

void validate(const TrainingOptions& options) {
  require_option(options.epochs > 0, "--epochs must be 1 or more");
  require_option(std::isnormal(options.learning_rate) && options.learning_rate > 0,
                 "--lr must be a number above 0");
  require_option(options.checkpoint_seconds >= 0, "--checkpoint-every must be 0 or more");
}

void validate(const Word2vecOptions& options) {
  validate(options.training);
  require_range("--dim", options.training.dimension, 1, kMaxDimension);
  require_range("--window", options.window, 1, Word2vecOptions::kMostWindow);
  require_range("--negative", options.negatives, 1, Word2vecOptions::kMostNegatives);
  require_option(options.sample >= 0 && options.sample < 1,
                 "--sample must be 0 or more, and below 1");
}

void validate(const GloveOptions& options) {
  validate(options.training);
  require_range("--dim", options.training.dimension, 1, kMaxDimension);
  require_range("--window", options.window.width, 1, CooccurrenceWindow::kWidest);
  require_range("--alpha", options.weighting.alpha, 0, 1);
  require_option(std::isfinite(options.weighting.x_max) && options.weighting.x_max > 0,
                 "--x-max must be a number above 0");
}

}  // namespace gpuidx
