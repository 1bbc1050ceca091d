#pragma once

#include <fmt/core.h>

#include <string_view>

#include "engine/error.h"

namespace gpuidx {

// Throws UsageError unless the option's value is in the closed range.
inline void require_range(std::string_view flag, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw UsageError(fmt::format("{} must be from {:g} to {:g}", flag, least, most));
}

}  // namespace gpuidx
