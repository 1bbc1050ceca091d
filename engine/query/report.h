#pragma once

#include "engine/job/resources.h"
#include "engine/output.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Writes one HTML page about the index, which has no script and loads nothing.
void write_report(const Snapshot& index, const Resources& resources, Output& out);

}  // namespace gpuidx
