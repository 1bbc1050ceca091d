#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/language/network_shape.h"
#include "kernels/algebra.h"

namespace gpuidx {

// Owns arrays on a device, which start as zeros.
class Workspace {
 public:
  explicit Workspace(Algebra& algebra) : algebra_(algebra) {}

  template <class T>
  T* array(std::size_t size) {
    return static_cast<T*>(arrays_.emplace_back(algebra_.allocate(size * sizeof(T))).get());
  }

  // Rows are padded, which also keeps a column's elements in different cache sets.
  Matrix matrix(std::uint32_t rows, std::uint32_t columns) {
    const std::uint32_t stride = NetworkShape::stride_of(columns);
    return {array<float>(std::size_t{rows} * stride), rows, columns, stride};
  }

  // With one more column, for a bias or for the 1 that multiplies it.
  Matrix wider_matrix(std::uint32_t rows, std::uint32_t columns) {
    Matrix made = matrix(rows, columns);
    ++made.columns;
    return made;
  }

  float* mirror(std::span<float> values) {
    return static_cast<float*>(arrays_.emplace_back(algebra_.mirror(values)).get());
  }

  template <class T>
  void upload(const std::vector<T>& from, T* to) const {
    algebra_.upload(std::as_bytes(std::span(from)), to);
  }

  void download(const float* from, std::span<float> to) const {
    algebra_.download(from, std::as_writable_bytes(to));
  }

 private:
  Algebra& algebra_;
  std::vector<std::shared_ptr<void>> arrays_;
};

inline void fill(Stage& stage, Matrix matrix, float value) {
  stage.apply(matrix.rows, FillRows{matrix, value});
}

// The array as a matrix with one row, or with one column.
inline Matrix as_row(float* values, std::uint32_t size) { return {values, 1, size, size}; }
inline Matrix as_column(float* values, std::uint32_t size) { return {values, size, 1, 1}; }

}  // namespace gpuidx
