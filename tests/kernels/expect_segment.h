#pragma once

#include "kernels/common/packed_segment.h"
#include "tests/reference/index.h"

namespace gpuidx::test {

// Fails the test at the first term or document that differs, whether unpacked or in its bytes.
void expect_segment(const PackedSegment& segment, const reference::Index& expected,
                    bool counts_only);

}  // namespace gpuidx::test
