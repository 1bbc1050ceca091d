#pragma once

#include <span>
#include <string>

#include "engine/export.h"
#include "engine/job/resources.h"
#include "storage/commit.h"

namespace gpuidx {

// Adds whole indexes to `target`, which is made if need be, in one commit, and returns its new
// size. Their segments are linked or copied as they are, so the sources stay whole. Throws
// FileError for indexes that cannot go together.
GPUIDX_API CorpusSize merge(std::span<const std::string> sources, const std::string& target,
                            const Resources& resources);

}  // namespace gpuidx
