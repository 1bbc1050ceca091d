#pragma once

#include <cstdint>

#include "kernels/algebra.h"
#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

void apply_to_rows(const Stream& stream, const RowRule& rule, std::uint32_t rows);

}  // namespace gpuidx::GPUIDX_SIMT
