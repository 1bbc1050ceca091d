#pragma once

#include <string>

#include "engine/query/frequency.h"
#include "tools/cli/messages.h"

namespace gpuidx::cli {

// Says what device read the token stream, if it was read whole.
inline void tell_passes(const QueryCounter& counter, const std::string& index) {
  if (counter.passes() == 0) return;
  const GpuChoice& device = counter.device().value();
  warn(device.warning);
  tell("Read the token stream of " + index + " " + counted(counter.passes(), "time") + ", on the " +
       device.name() + " with " + counted(counter.pass_threads(), "thread") + ".");
}

}  // namespace gpuidx::cli
