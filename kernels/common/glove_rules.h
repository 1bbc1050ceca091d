// GloVe's objective and its AdaGrad update (Pennington et al., 2014), for both devices. A record
// with the value x costs  weight(x) * error^2 / 2,  where
//
//   error = word's vector . context's vector + word's bias + context's bias - log x
#pragma once

#include "kernels/common/host_device.h"

namespace gpuidx {

// The sums of squared gradients begin here, so that the first step has the learning rate itself.
inline constexpr float kFirstSquares = 1;

// A Parameter is one value, or a SIMD vector of them, wherever a device keeps it:
//
//   value()                the present value
//   add_square(g)          adds g^2 to the sum of squares, and gives 1 / sqrt of the sum before
//   subtract(change)
template <class Parameter, class Number>
GPUIDX_HOST_DEVICE void adagrad_step(const Parameter& parameter, const Number& gradient) {
  parameter.subtract(gradient * parameter.add_square(gradient));
}

struct GloveError {
  float slope;  // of the cost, against the dot product or either bias
  float cost;
};

GPUIDX_HOST_DEVICE GloveError glove_error(float dot, float biases, float log_value, float weight) {
  const float error = dot + biases - log_value;
  return {weight * error, weight * error * error / 2};
}

// One component of both vectors. `step` is the slope times the learning rate.
template <class Parameter, class Number>
GPUIDX_HOST_DEVICE void update_components(const Parameter& word, const Parameter& context,
                                          const Number& step) {
  const Number word_gradient = step * context.value();
  const Number context_gradient = step * word.value();
  adagrad_step(word, word_gradient);
  adagrad_step(context, context_gradient);
}

// As in Stanford's trainer, the biases have a learning rate of 1.
template <class Parameter>
GPUIDX_HOST_DEVICE void update_biases(const Parameter& word, const Parameter& context,
                                      float slope) {
  adagrad_step(word, slope);
  adagrad_step(context, slope);
}

}  // namespace gpuidx
