#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/host_device.h"

namespace gpuidx {

// A view of floats, row after row, in the memory of some device.
struct Matrix {
  float* data = nullptr;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t stride = 0;  // from a row to the next

  GPUIDX_HOST_DEVICE float* operator[](std::uint32_t row) const {
    return data + std::size_t{row} * stride;
  }

  Matrix slice(std::uint32_t first_row, std::uint32_t count) const {
    return {(*this)[first_row], count, columns, stride};
  }

  Matrix band(std::uint32_t first_column, std::uint32_t count) const {
    return {data + first_column, rows, count, stride};
  }
};

}  // namespace gpuidx
