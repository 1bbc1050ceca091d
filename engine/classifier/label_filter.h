#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/export.h"
#include "engine/input/document_filter.h"
#include "engine/job/resources.h"

namespace gpuidx {

struct KeepIf {
  std::string model;
  std::string label;
  // Keep a document if the label is at least this likely, and not if it is the likeliest.
  std::optional<double> min_probability{};

  // Of MODEL:LABEL, where either may hold a colon too. Throws UsageError.
  GPUIDX_API static KeepIf parse(const std::string& text);
};

// A filter for ReadOptions that keeps the documents to which a model gives a label. Throws
// FileError for a bad model, UsageError for one of events or an unknown label, or MemoryLimitError.
GPUIDX_API std::shared_ptr<const DocumentFilter> make_label_filter(const KeepIf& rule,
                                                                   const Resources& resources);

}  // namespace gpuidx
