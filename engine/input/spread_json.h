#pragma once

#include <memory>

#include "engine/input/byte_stream.h"

namespace gpuidx {

// Turns a JSON array of objects, or indented objects one after another, into an object a line.
std::unique_ptr<ByteStream> to_json_lines(ByteStream& source);

}  // namespace gpuidx
