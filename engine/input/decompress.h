#pragma once

#include <cstdint>
#include <memory>

#include "engine/input/byte_stream.h"
#include "engine/input/decoder.h"

namespace gpuidx {

// The contents of all the members of `source`. A corrupt member is a gap if another follows it.
// Reading throws MemoryShortage once the decoder really holds more than `window_bytes`.
std::unique_ptr<ByteStream> decompress(ByteStream& source, Compression compression,
                                       std::uint64_t window_bytes);

}  // namespace gpuidx
