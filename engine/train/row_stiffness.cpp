#include "engine/train/row_stiffness.h"

#include <utility>

namespace gpuidx {
namespace {

constexpr std::uint32_t kMostAxes = 8;
constexpr std::size_t kSampledRows = 256;
constexpr float kExposureTolerance = 0.05F;
constexpr float kWeightTolerance = 0.05F;

// The curvature for each unit of mean square, as bench/cluster_training.py bears out. In skip-gram
// it is for each pair in a window. CBOW's output rows meet means of input rows, which are shorter.
constexpr float kSkipGramPairCurvature = 0.7F;
constexpr float kCbowInputCurvature = 1.5F;
constexpr float kCbowOutputCurvature = 0.18F;
// Along the axes all rows move together, and so feel each other's steps too. Elsewhere they do not.
constexpr float kShareOffTheAxes = 0.25F;

// An axis stays where it is while the rows have next to nothing along it.
constexpr float kAxisInertia = 1e-3F;
constexpr float kLeastSquare = 1e-9F;

float dot_of_rows(const float* a, std::span<const float> b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(Word2vecShape::kLineFloats)
  for (std::size_t i = 0; i < b.size(); ++i) sum += a[i] * b[i];
  return sum;
}

void add_multiple(float factor, const float* from, std::span<float> to) {
#pragma omp simd
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

float curvature_per_square(const Word2vecShape& shape, Word2vecMatrix matrix) {
  if (shape.architecture == Architecture::kSkipGram) {
    return kSkipGramPairCurvature * static_cast<float>(shape.window + 1);
  }
  return matrix == Word2vecMatrix::kInput ? kCbowInputCurvature : kCbowOutputCurvature;
}

}  // namespace

RowStiffness::RowStiffness(const Word2vecJob& model, Word2vecMatrix matrix, unsigned copies)
    : shape_(model.shape),
      copies_(copies),
      curvature_per_square_(curvature_per_square(shape_, matrix)),
      axes_(std::min(kMostAxes, shape_.dimension)) {
  const float* const partners = matrix == Word2vecMatrix::kInput ? model.output : model.input;
  double updates = 0;
  for (WordId word = 0; word < shape_.words; ++word) {
    updates += model.updates[word];
    while ((static_cast<double>(sample_.size()) + 0.5) * model.windows < updates * kSampledRows) {
      sample_.push_back(partners + word * shape_.stride());
    }
  }
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    axes_[i].direction.resize(shape_.stride());
    axes_[i].direction[i] = 1;
  }
}

// A step of subspace iteration, from the axes of the last call.
void RowStiffness::measure() {
  float square = kLeastSquare;
  for (const float* row : sample_)
    square += dot_of_rows(row, {row, shape_.stride()}) / kSampledRows;
  const float inertia = kAxisInertia * square;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    turn_towards_rows(axes_[i], std::span(axes_).first(i), inertia);
    axes_[i].square = mean_square_along(axes_[i].direction);
    square -= axes_[i].square;
  }
  const std::size_t other_directions = std::max<std::size_t>(shape_.dimension - axes_.size(), 1);
  elsewhere_.square = kShareOffTheAxes * square / static_cast<float>(other_directions);
  weighed_exposure_ = 0;
}

void RowStiffness::turn_towards_rows(Axis& axis, std::span<const Axis> earlier,
                                     float inertia) const {
  std::vector<float> next(shape_.stride());
  add_multiple(inertia, axis.direction.data(), next);
  for (const float* row : sample_) {
    add_multiple(dot_of_rows(row, axis.direction) / kSampledRows, row, next);
  }
  for (const Axis& other : earlier) {
    add_multiple(-dot_of_rows(other.direction.data(), next), other.direction.data(), next);
  }
  const float length = std::sqrt(dot_of_rows(next.data(), next));
  for (float& value : next) value /= length;
  axis.direction = std::move(next);
}

float RowStiffness::mean_square_along(std::span<const float> direction) const {
  float sum = 0;
  for (const float* row : sample_) {
    const float along = dot_of_rows(row, direction);
    sum += along * along;
  }
  return sum / kSampledRows;
}

void RowStiffness::weigh(float exposure) {
  const double n = copies_;
  const double b = rate_boost(copies_);
  const auto weight_for = [&](float square) {
    const double x = exposure * curvature_per_square_ * square;
    return static_cast<float>(x > 0 ? std::expm1(-n * x) / (n * std::expm1(-b * x)) : 1 / b);
  };
  for (Axis& axis : axes_) axis.weight = weight_for(axis.square);
  elsewhere_.weight = weight_for(elsewhere_.square);
  weighed_exposure_ = exposure;
}

void RowStiffness::add_changes(std::span<const float> sum, float exposure, std::span<float> row) {
  if (std::abs(exposure - weighed_exposure_) > kExposureTolerance * exposure) weigh(exposure);
  add_multiple(elsewhere_.weight, sum.data(), row);
  for (const Axis& axis : axes_) {
    const float excess = axis.weight - elsewhere_.weight;
    if (std::abs(excess) < kWeightTolerance * axis.weight) continue;
    const float* const direction = axis.direction.data();
    add_multiple(excess * dot_of_rows(direction, sum), direction, row);
  }
}

}  // namespace gpuidx
