#pragma once

#include <cstdint>

#include "engine/output.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Writes the postings in the Common Index File Format. Documents are numbered in their order, and
// stop words are in neither the lists nor the lengths. Throws FileError, before it writes, if the
// index has counts only or is too large for the format or for `memory`.
void write_ciff(const Snapshot& index, std::uint64_t memory, Output& out);

}  // namespace gpuidx
