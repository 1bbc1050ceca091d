// Each throws UsageError for an option that is out of its range.
#pragma once

namespace gpuidx {

struct GloveOptions;
struct TrainingOptions;
struct Word2vecOptions;

// All but the dimension, whose range depends on the model.
void validate(const TrainingOptions& options);

void validate(const Word2vecOptions& options);
void validate(const GloveOptions& options);

}  // namespace gpuidx
