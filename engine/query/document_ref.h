#pragma once

#include <compare>
#include <cstdint>

#include "kernels/common/posting_codec.h"
#include "storage/commit.h"

namespace gpuidx {

// A document of an open index. References compare as their documents do in the input.
struct DocumentRef {
  DocumentOrder run;  // where its run starts
  DocId document = 0;
  std::uint32_t segment = 0;  // in Snapshot::segments()

  auto operator<=>(const DocumentRef&) const = default;
};

}  // namespace gpuidx
