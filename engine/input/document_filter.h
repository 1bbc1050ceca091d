#pragma once

#include <cstdint>
#include <string>

#include "engine/input/document_batch.h"

namespace gpuidx {

// Chooses among documents by their text, as they are read.
class DocumentFilter {
 public:
  virtual ~DocumentFilter() = default;

  // Stands for the choice among the reading options: equal flags keep the same documents.
  virtual std::string flags() const = 0;

  // The most memory that it takes, on all threads together.
  virtual std::uint64_t bytes() const = 0;

  // Removes the documents that it rejects. Any thread may call it.
  virtual void apply(DocumentBatch& batch) const = 0;
};

}  // namespace gpuidx
