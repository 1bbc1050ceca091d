#pragma once

#include <functional>
#include <string>

#include "engine/build/build.h"
#include "engine/export.h"
#include "engine/input/document_feed.h"

namespace gpuidx {

// Builds from the documents that `produce` adds, on this thread, while other threads index them.
// They are one input, whose `name` stands for a file's, and are always added, as standard input is.
// If the index has a finished input of that name, this one is NAME#2, and so on.
// An exception from `produce` is thrown on, and leaves the index at its last commit.
GPUIDX_API BuildSummary build_from(const std::string& name, BuildOptions options,
                                   const std::function<void(DocumentFeed&)>& produce);

}  // namespace gpuidx
