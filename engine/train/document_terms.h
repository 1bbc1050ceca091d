#pragma once

#include <cstdint>

#include "engine/train/cell_count.h"
#include "engine/train/sparse_matrix.h"
#include "engine/train/vocabulary.h"

namespace gpuidx {

// How often each word occurs in each document: a row a document, in their order, and a column a
// word. Throws MemoryLimitError if that takes more than `memory`, and FileError if the index has
// counts only.
SparseMatrix<std::int32_t> count_document_terms(const Snapshot& index, const Vocabulary& vocabulary,
                                                unsigned threads, std::uint64_t memory,
                                                const StageProgress& progress);

}  // namespace gpuidx
