#include <cmath>

#include "kernels/common/glove_rules.h"
#include "kernels/glove_trainer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cpu_glove_trainer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::CappedTag<float, 2 * GloveArrays::kLanes>;
using Narrow = hn::CappedTag<float, GloveArrays::kLanes>;

constexpr std::size_t kPrefetchAhead = 2;
constexpr std::size_t kLineFloats = 16;

// The shared rules are compiled for no target, so they may call only functions that need not be
// inlined before they are. Highway's own operators must be.
template <class Tag>
struct Floats {
  hn::Vec<Tag> lanes;

  Floats operator*(const Floats& other) const { return {hn::Mul(lanes, other.lanes)}; }
};

template <class Tag>
struct Components {
  float* values;
  float* sums;

  Floats<Tag> value() const { return {hn::LoadU(Tag(), values)}; }

  Floats<Tag> add_square(const Floats<Tag>& gradient) const {
    const auto before = hn::LoadU(Tag(), sums);
    hn::StoreU(hn::MulAdd(gradient.lanes, gradient.lanes, before), Tag(), sums);
    return {hn::ApproximateReciprocalSqrt(before)};
  }

  void subtract(const Floats<Tag>& change) const {
    hn::StoreU(hn::Sub(value().lanes, change.lanes), Tag(), values);
  }
};

struct Bias {
  float* value_and_sum;

  float add_square(float gradient) const {
    const float before = value_and_sum[1];
    value_and_sum[1] = before + gradient * gradient;
    return 1 / std::sqrt(before);
  }

  void subtract(float change) const { value_and_sum[0] -= change; }
};

template <class Tag>
HWY_INLINE float dot(Tag tag, const float* a, const float* b, std::size_t width) {
  const std::size_t lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + lanes < width; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + i + lanes), hn::LoadU(tag, b + i + lanes), odd);
  }
  if (i < width) even = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), even);
  return hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
}

HWY_INLINE void prefetch_line(const float* word, const float* context, std::size_t i) {
  __builtin_prefetch(word + i);
  __builtin_prefetch(context + i);
}

template <class Tag>
HWY_FLATTEN double train_with(Tag tag, const GloveArrays arrays, float rate,
                              std::span<const GloveExample> examples) {
  const std::size_t width = arrays.width;
  double cost = 0;
  for (std::size_t e = 0; e < examples.size(); ++e) {
    const GloveExample& coming = examples[HWY_MIN(e + kPrefetchAhead, examples.size() - 1)];
    const float* const coming_word = arrays.vector(coming.word_row);
    const float* const coming_context = arrays.vector(coming.context_row);
    prefetch_line(arrays.bias(coming.word_row), arrays.bias(coming.context_row), 0);

    const GloveExample example = examples[e];
    float* const word = arrays.vector(example.word_row);
    float* const context = arrays.vector(example.context_row);
    float* const word_bias = arrays.bias(example.word_row);
    float* const context_bias = arrays.bias(example.context_row);
    const GloveError error = glove_error(dot(tag, word, context, width), *word_bias + *context_bias,
                                         example.log_value, example.weight);
    cost += error.cost;
    update_biases(Bias{word_bias}, Bias{context_bias}, error.slope);
    const Floats<Tag> step{hn::Set(tag, rate * error.slope)};
    for (std::size_t i = 0; i < width; i += hn::Lanes(tag)) {
      // Spread over the loop, the prefetches do not fill the queue of misses.
      for (std::size_t line = 0; line < 2 * hn::Lanes(tag); line += kLineFloats) {
        prefetch_line(coming_word, coming_context, 2 * i + line);
      }
      update_components(Components<Tag>{word + i, word + width + i},
                        Components<Tag>{context + i, context + width + i}, step);
    }
  }
  return cost;
}

double train_examples(const GloveArrays& arrays, float rate,
                      std::span<const GloveExample> examples) {
  if (arrays.width % hn::Lanes(Wide()) == 0) return train_with(Wide(), arrays, rate, examples);
  return train_with(Narrow(), arrays, rate, examples);
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {
namespace {

HWY_EXPORT(train_examples);

class CpuGloveTrainer final : public GloveTrainer {
 public:
  CpuGloveTrainer(const GloveArrays& arrays, float rate) : arrays_(arrays), rate_(rate) {}

  double train(std::span<const GloveExample> examples) override {
    return HWY_DYNAMIC_DISPATCH(train_examples)(arrays_, rate_, examples);
  }

  void fetch_rows(RowRange /*rows*/) override {}
  void reload_rows(RowRange /*rows*/) override {}

 private:
  GloveArrays arrays_;
  float rate_;
};

}  // namespace

std::unique_ptr<GloveTrainer> make_cpu_glove_trainer(const GloveArrays& arrays, float rate) {
  return std::make_unique<CpuGloveTrainer>(arrays, rate);
}

}  // namespace gpuidx
#endif
