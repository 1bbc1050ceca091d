#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/common/stream_codec.h"

namespace gpuidx {

// How often the term `first` is followed by the term `second`, at once or after a line end, in a
// document's packed stream of so many entries. kBitSlack bytes past the stream must be readable.
// Throws MalformedData if it is too short.
std::uint32_t count_packed_pairs(std::string_view stream, std::uint32_t entries, TermId first,
                                 TermId second);

}  // namespace gpuidx
