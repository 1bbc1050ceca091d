// Checks of options. They throw UsageError.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "engine/error.h"

namespace gpuidx {

inline void require_option(bool holds, const std::string& rule) {
  if (!holds) throw UsageError(rule);
}

// The range is closed.
inline void require_range(std::string_view flag, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw UsageError(fmt::format("{} must be from {:g} to {:g}", flag, least, most));
}

}  // namespace gpuidx
