// What a neural network does between its matrix products, for both devices.
//
// A rule is called once for each row, by a team: SIMD lanes on the CPU, a block on a GPU.
//
//   team.each(n, f)   calls f(i) for each i below n, in any order
//   team.sum(n, f)    likewise, and gives the sum of the results to the whole team
//   team.max(n, f)    likewise, the largest
//   team.once(f)      calls f() once
//
// The same member of the team gets the same i each time, so f(i) may read what an earlier f(i)
// wrote. A row writes nothing that another row reads or writes.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/common/host_device.h"
#include "kernels/common/matrix.h"

namespace gpuidx {

// e^x to 2 parts in a million, with no branch or table. x is held to [-30, 30], which keeps
// subnormal numbers, and their slow arithmetic, out of the gradients. NaN stays NaN.
GPUIDX_HOST_DEVICE float bounded_exp(float x) {
  constexpr float kBound = 30;
  constexpr float kLog2E = 1.44269504F;
  constexpr float kRounder = 0x1.8p23F + 127;  // leaves a biased exponent in a sum's low bits
  const float below = x > kBound ? kBound : x;
  const float power = (below < -kBound ? -kBound : below) * kLog2E;
  const float rounded = power + kRounder;
  const float f = power - (rounded - kRounder);
  std::uint32_t bits = 0;
  std::memcpy(&bits, &rounded, sizeof bits);
  bits <<= 23;
  float whole = 0;
  std::memcpy(&whole, &bits, sizeof whole);
  const float high = 5.550734e-2F + f * (9.671513e-3F + f * 1.326473e-3F);
  return whole * (1 + f * (0.693147F + f * (0.2402224F + f * high)));
}

GPUIDX_HOST_DEVICE float sigmoid(float x) { return 1 / (1 + bounded_exp(-x)); }
GPUIDX_HOST_DEVICE float squash(float x) { return 2 * sigmoid(2 * x) - 1; }  // tanh

// A mask that is a function of its key, and so need not be kept for the backward pass.
class Dropout {
 public:
  Dropout() = default;
  Dropout(float chance, std::uint32_t key)
      : key_(key),
        threshold_(static_cast<std::int32_t>(chance * 0x1p24F)),
        gain_(1 / (1 - chance)) {}

  // What to multiply the element by.
  GPUIDX_HOST_DEVICE float operator()(std::uint32_t row, std::uint32_t column) const {
    std::uint32_t bits = key_ + row * 0x9E3779B9U + column;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return static_cast<std::int32_t>(bits >> 8) < threshold_ ? 0 : gain_;
  }

 private:
  std::uint32_t key_ = 0;
  std::int32_t threshold_ = 0;
  float gain_ = 1;
};

struct FillRows {
  Matrix to;
  float value;

  std::uint32_t width() const { return to.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const out = to[row];
    team.each(to.columns, [&](auto i) { out[i] = value; });
  }
};

struct GatherRows {
  Matrix from;
  const std::uint32_t* ids;  // null for each row's own number
  Matrix to;
  Dropout dropout{};

  std::uint32_t width() const { return to.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    const float* const in = from[ids == nullptr ? row : ids[row]];
    float* const out = to[row];
    team.each(to.columns, [&](auto i) { out[i] = in[i] * dropout(row, i); });
  }
};

struct TransposeRows {
  Matrix from;
  Matrix to;

  std::uint32_t width() const { return to.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const out = to[row];
    team.each(to.columns, [&](auto i) { out[i] = from[i][row]; });
  }
};

// Row r becomes the sum of the rows that members [starts[r], starts[r + 1]) name.
struct SumRows {
  Matrix from;
  const std::uint32_t* starts;
  const std::uint32_t* members;
  Matrix to;

  std::uint32_t width() const { return to.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    float* const out = to[row];
    team.each(to.columns, [&](auto i) { out[i] = 0; });
    for (std::uint32_t member = starts[row]; member < starts[row + 1]; ++member) {
      const float* const in = from[members[member]];
      team.each(to.columns, [&](auto i) { out[i] += in[i]; });
    }
  }
};

struct MeasureRows {
  Matrix from;
  float* norms;

  std::uint32_t width() const { return from.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    const float* const in = from[row];
    const float square = team.sum(from.columns, [&](auto i) { return in[i] * in[i]; });
    team.once([&] { norms[row] = sqrtf(square); });
  }
};

// Adam (Kingma and Ba, 2015) with clipping and decoupled weight decay. A row of the model that has
// no row of gradients is left as it is, moments and all.
struct AdamUpdate {
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.999F;
  static constexpr float kEpsilon = 1e-8F;

  Matrix gradients;
  const std::uint32_t* ids;  // the model's row for each of those
  Matrix weights;
  Matrix means;
  Matrix squares;
  const float* norm;  // of all the gradients
  float clip;
  float step;    // the rate, corrected for the moments' start at zero
  float shrink;  // multiplies each weight but the last of its row, which is a bias

  std::uint32_t width() const { return gradients.columns; }

  GPUIDX_HOST_DEVICE void operator()(std::uint32_t row, auto team) const {
    constexpr float kTiny = 1e-30F;  // or a moment with no gradient would decay to a subnormal
    const float* const gradient = gradients[row];
    float* const weight = weights[ids[row]];
    float* const mean = means[ids[row]];
    float* const square = squares[ids[row]];
    const float scale = *norm > clip ? clip / *norm : 1;
    team.each(gradients.columns, [&](auto i) {
      const float slope = gradient[i] * scale;
      const float m = kMeanDecay * mean[i] + (1 - kMeanDecay) * slope + kTiny;
      const float v = kSquareDecay * square[i] + (1 - kSquareDecay) * slope * slope + kTiny;
      const float kept = std::uint32_t(i) + 1 < gradients.columns ? shrink : 1;
      mean[i] = m;
      square[i] = v;
      weight[i] = kept * weight[i] - step * m / (sqrtf(v) + kEpsilon);
    });
  }
};

}  // namespace gpuidx
