#pragma once

#include <cstdint>

#include "kernels/algebra.h"

namespace gpuidx {

// Applies the rule to rows [begin, end) on the calling thread, with the best SIMD that there is.
void apply_to_rows(const RowRule& rule, std::uint32_t begin, std::uint32_t end);

}  // namespace gpuidx
