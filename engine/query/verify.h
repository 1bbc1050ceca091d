#pragma once

#include <string>
#include <vector>

#include "engine/job/resources.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Checks every file's checksum, each segment against its token stream, and the totals and the
// inputs' accounts against the segments. Returns a line for each fault, none for a sound index.
std::vector<std::string> verify(const Snapshot& index, const Resources& resources);

}  // namespace gpuidx
