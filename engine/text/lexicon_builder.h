#pragma once

#include "kernels/inverter.h"
#include "storage/analyzer_settings.h"

namespace gpuidx {

// Inverter options, with the default limits, that analyze text as `settings` say. Each thread needs
// its own.
InverterOptions inverter_options(const AnalyzerSettings& settings);

}  // namespace gpuidx
