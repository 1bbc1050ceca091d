#pragma once

#include <cstdint>

#include "engine/output.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Writes a line of terms for each line of text that has any, in the order of documents.
void write_tokens(const Snapshot& index, std::uint64_t memory, Output& out);

}  // namespace gpuidx
